#include "tools/passes_page.h"

#include "formats/escape.h"
#include "tools/takes.h"

static const char STYLE[] =
    ":root { color-scheme: light dark; --page: #f6f6f4; --dim: #565d68; --line: #cfd2d8 }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #16181c; --dim: #a3aab5; --line: #393e47 } }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; background: var(--page); max-width: 1320px; margin: 0 "
    "auto;\n"
    "  padding: 0 16px 48px; overflow-wrap: anywhere }\n"
    "h1 { font-size: 24px; margin-bottom: 0 } h2 { margin: 28px 0 0; scroll-margin-top: 56px }\n"
    "p { max-width: 80ch; margin: 6px 0 14px } figcaption span, header p { color: var(--dim) }\n"
    "nav { position: sticky; top: 0; display: flex; flex-wrap: wrap; gap: 2px 20px; padding: 10px 0;\n"
    "  background: var(--page); border-bottom: 1px solid var(--line) }\n"
    ".pictures { --least: 480px; display: grid; gap: 20px 16px;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(var(--least), 100%), 1fr)) }\n"
    ".compact { --least: 280px } figure { margin: 0 } figcaption span { display: block }\n"
    "img { width: 100%; height: auto; vertical-align: top; margin-bottom: 4px; outline: 1px solid "
    "var(--line);\n"
    "  background: repeating-conic-gradient(#999 0 25%, #bbb 0 50%) 0 0 / 16px 16px }\n"
    ".compact img { aspect-ratio: 1; object-fit: contain; background: #888 }\n"
    ".small { image-rendering: pixelated } .note { grid-column: 1 / -1 }\n";

static const char *safe(const PassesPage *page, const char *text)
{
    return escape(page->arena, OMBRA_TEXT_XML, text ? text : "");
}

void page_section(PassesPage *page, const char *title, const char *introduction, bool compact)
{
    page->section = title;
    page->introduction = introduction;
    page->compact = compact;
}

static void open_section(PassesPage *page)
{
    if (!page->section)
        return;
    int number = ++page->section_count;
    const char *title = safe(page, page->section);
    buffer_print(&page->contents, "<a href='#s%d'>%d. %s</a>\n", number, number, title);
    buffer_print(&page->body, "%s<h2 id='s%d'>%d. %s</h2>\n<p>%s</p>\n<div class='pictures%s'>\n",
                 number > 1 ? "</div>\n" : "", number, number, title, safe(page, page->introduction),
                 page->compact ? " compact" : "");
    page->section = NULL;
}

bool page_picture(PassesPage *page, const char *name, const Image *image, const char *title,
                  const char *caption)
{
    const char *file = name ? arena_print(page->arena, "%s.png", name) : NULL;
    const char *path = path_join(page->arena, page->folder, file);
    if (!path || !title || !caption || !require_unread(page->scene, path) ||
        !image_write(page->arena->context, path, image))
        return false;
    open_section(page);
    title = safe(page, title);
    return buffer_print(&page->body,
                        "<figure><a href='%s'><img src='%s' width='%d' height='%d' alt='%s'%s></a>\n"
                        "<figcaption><b>%s</b> <span>%s</span></figcaption></figure>\n",
                        file, file, image->width, image->height, title,
                        image->width < (page->compact ? 280 : 480) ? " class='small'" : "", title,
                        safe(page, caption));
}

void page_note(PassesPage *page, const char *note)
{
    open_section(page);
    buffer_print(&page->body, "<p class='note'>%s</p>\n", safe(page, note));
}

bool page_finish(PassesPage *page, const char *title, const char *summary)
{
    Context *context = page->arena->context;
    const char *path = path_join(page->arena, page->folder, "index.html");
    title = safe(page, title);
    summary = safe(page, summary);
    Buffer html = {.context = context};
    bool ok = context_alive(context) &&
              buffer_print(&html,
                           "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
                           "<meta name='viewport' content='width=device-width'>\n<title>%s</title>\n"
                           "<style>\n%s</style>\n<header><h1>%s</h1>\n<p>%s</p></header>\n<nav>\n%s</nav>\n"
                           "%s</div>\n</html>\n",
                           title, STYLE, title, summary, (const char *)page->contents.data,
                           (const char *)page->body.data) &&
              file_write(context, path, (Bytes){html.data, html.size});
    buffer_free(&html);
    return ok;
}

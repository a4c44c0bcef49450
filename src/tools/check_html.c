/* The page of a check: one file, with its images inside as data URIs. */
#include "formats/escape.h"
#include "formats/image.h"
#include "tools/check_report.h"

/* Browsers choke on much more. Past it, a case only says where its images are. */
static const size_t MOST_IMAGE_BYTES = 200 << 20;

static void append_base64(Buffer *out, const uint8_t *bytes, size_t size)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *text = buffer_extend(out, (size + 2) / 3 * 4);
    for (size_t i = 0; text && i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (i + k < size ? bytes[i + k] : 0u);
        for (size_t k = 0; k < 4; k++)
            *text++ = DIGITS[i + k <= size ? bits >> (18 - 6 * k) & 63 : 64];
    }
}

static uint8_t sample_as_byte(const ombra_image *image, size_t index)
{
    if (image->type == OMBRA_U8)
        return ((const uint8_t *)image->pixels)[index];
    if (image->type == OMBRA_U16)
        return (uint8_t)((((const uint16_t *)image->pixels)[index] + 128) / 257);
    float value = ((const float *)image->pixels)[index];
    return (uint8_t)(value > 0 ? value < 1 ? value * 255 + 0.5f : 255 : 0);
}

/* The image's first channels, in 8 bits. Encoding it afresh drops any gamma that a browser would apply. */
static void append_image(Buffer *out, Arena *arena, const ombra_image *image, int channels,
                         const char *attributes)
{
    size_t pixel_count = (size_t)image->width * (size_t)image->height, kept = (size_t)channels;
    uint8_t *bytes = ARENA_RAW(arena, uint8_t, pixel_count * kept);
    if (!bytes)
        return;
    for (size_t i = 0; i < pixel_count; i++)
        for (size_t c = 0; c < kept; c++)
            bytes[i * kept + c] = sample_as_byte(image, i * (size_t)image->channels + c);
    Buffer png = {.context = out->context};
    if (image_encode(&(ombra_image){image->width, image->height, channels, OMBRA_U8, bytes}, OMBRA_FORMAT_PNG,
                     &png)) {
        buffer_print(out, "<img %s src=\"data:image/png;base64,", attributes);
        append_base64(out, png.data, png.size);
        buffer_print(out, "\">");
    }
    buffer_free(&png);
}

static void append_figure(Buffer *out, Arena *arena, const ombra_image *image, const char *name)
{
    if (!image->pixels)
        return;
    buffer_print(out, "<figure data-name=\"%s\">", name);
    append_image(out, arena, image, image->channels, "alt=\"\"");
    if (image->channels % 2 == 0) /* a canvas premultiplies, so the true colours come from an opaque copy */
        append_image(out, arena, image, image->channels - 1, "alt=\"\" hidden");
    buffer_print(out, "<figcaption>%s, %d&times;%d</figcaption></figure>\n", name, image->width,
                 image->height);
}

static void append_viewer(CheckReport *report, Buffer *out, const Case *test)
{
    size_t budget = out->context->desc.max_memory / 8, before = out->size;
    if (report->image_bytes > (budget < MOST_IMAGE_BYTES ? budget : MOST_IMAGE_BYTES)) {
        buffer_print(out, "<p>This page has no room for more images.</p>\n");
        return;
    }
    buffer_print(out, "<div class=\"viewer\"");
    if (test->difference.pixels)
        buffer_print(out, " data-x=\"%d\" data-y=\"%d\"", test->comparison.max_x, test->comparison.max_y);
    buffer_print(out, "><div class=\"figures\">\n");
    append_figure(out, test->arena, &test->golden, "golden");
    append_figure(out, test->arena, &test->actual, "actual");
    append_figure(out, test->arena, &test->difference, "difference");
    buffer_print(out, "</div></div>\n");
    report->image_bytes += out->size - before;
}

void html_add_case(CheckReport *report, const Case *test)
{
    const ombra_case *result = &test->result;
    Buffer *out = &report->html[result->verdict];
    Arena *arena = test->arena;
    const char *name = escape(arena, OMBRA_TEXT_XML, result->name),
               *verdict = ombra_verdict_name(result->verdict);
    if (result->verdict == OMBRA_PASSED) {
        buffer_print(out, "<li>%s</li>\n", name);
        return;
    }
    buffer_print(out, "<section><h2><span class=\"%s\">%s</span> %s</h2>\n<ul>\n", verdict, verdict, name);
    for (size_t i = 0; i < result->reasons.count; i++)
        buffer_print(out, "<li>%s</li>\n", escape(arena, OMBRA_TEXT_XML, result->reasons.names[i]));
    buffer_print(out, "</ul>\n");
    if (test->actual.pixels && result->verdict != OMBRA_BROKEN)
        append_viewer(report, out, test);
    const char *files[] = {test->golden.pixels ? result->golden : NULL, result->actual, result->difference};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            buffer_print(out, "<code>%s</code>\n", escape(arena, OMBRA_TEXT_XML, files[i]));
    buffer_print(out, "</section>\n");
}

static void append_lines(Buffer *out, const char *const *lines)
{
    for (; *lines; lines++)
        buffer_print(out, "%s\n", *lines);
}

void html_print_page(const CheckReport *report, Arena *scratch, Buffer *out)
{
    const size_t *cases = report->summary.cases;
    const char *inputs = escape(scratch, OMBRA_TEXT_XML, report->desc->inputs);
    buffer_print(out,
                 "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                 "<meta name=\"viewport\" content=\"width=device-width\">\n"
                 "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                 "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>%s: %s</title>\n<style>\n",
                 cases[OMBRA_FAILED] + cases[OMBRA_BROKEN] ? "Failed" : "Passed", inputs);
    append_lines(out, PAGE_STYLE);
    buffer_print(out, "</style>\n<header><h1>%s against %s</h1>\n", inputs,
                 escape(scratch, OMBRA_TEXT_XML, report->desc->golden));
    for (int verdict = OMBRA_VERDICT_COUNT - 1; verdict >= 0; verdict--) {
        const char *name = ombra_verdict_name((ombra_verdict)verdict);
        if (cases[verdict] || verdict == OMBRA_PASSED)
            buffer_print(out, "<span class=\"%s\">%zu %s</span>\n", name, cases[verdict], name);
    }
    buffer_print(out, "</header>\n");
    for (int verdict = OMBRA_VERDICT_COUNT - 1; verdict > OMBRA_PASSED; verdict--)
        buffer_append(out, report->html[verdict].data, report->html[verdict].size);
    if (cases[OMBRA_PASSED]) {
        buffer_print(out, "<section><h2><span class=\"passed\">passed</span></h2>\n<ul class=\"names\">\n");
        buffer_append(out, report->html[OMBRA_PASSED].data, report->html[OMBRA_PASSED].size);
        buffer_print(out, "</ul></section>\n");
    }
    buffer_print(out, "<script>\n");
    append_lines(out, PAGE_SCRIPT);
    buffer_print(out, "</script>\n</html>\n");
}

/* The page that walks through a frame's pictures. Every argument is plain text. */
#pragma once

#include "formats/image.h"

typedef struct PassesPage {
    Arena *arena;
    const ombra_scene *scene;
    const char *folder;
    Buffer contents, body;
    /* Shown only when it gets a picture. */
    const char *section, *introduction;
    int section_count;
    bool compact;
} PassesPage;

/* A compact one is for many small pictures. */
void page_section(PassesPage *page, const char *title, const char *introduction, bool compact);

/* Writes the file NAME.png, and shows it. A NULL text means that memory has run out. */
bool page_picture(PassesPage *page, const char *name, const Image *image, const char *title,
                  const char *caption);

void page_note(PassesPage *page, const char *note);

/* Writes index.html. */
bool page_finish(PassesPage *page, const char *title, const char *summary);

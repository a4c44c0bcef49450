/* Many pictures in one, each with a label, under a title. */
#pragma once

#include "tools/font.h"
#include "tools/srgb_table.h"

typedef struct ContactSheet {
    Image image;
    int columns, cell_width, text_scale;
    int width, height; /* of a picture on the sheet */
    SrgbTable srgb;
} ContactSheet;

/* For `count` pictures of that size, which shrink if the sheet would be too large to look at. */
bool sheet_begin(Arena *arena, ContactSheet *sheet, const char *title, int count, int width, int height,
                 int longest_label);

/* `picture` has 8-bit sRGB. `mark` is NULL, or a pixel of it to draw a sight around. */
void sheet_add(const ContactSheet *sheet, int index, const Image *picture, const char *label,
               const int *mark);

/* Labels and marks on an 8-bit RGB image. */
#pragma once

#include "formats/image.h"
#include "raster/view.h"

enum { GLYPH_WIDTH = 6, GLYPH_HEIGHT = 9 };

/* In white, from the top left of `box`: as many characters as fit its width. */
void draw_text(const Image *image, Rect box, int scale, const char *text);

void fill_rect(const Image *image, Rect rect, uint32_t rgb);

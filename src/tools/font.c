#include "tools/font.h"

enum { STRIP_GLYPHS = 16, UNKNOWN_GLYPH = 127 };

/* ASCII from the space on, and then a box for every other character. */
static const char STRIPS[6][GLYPH_HEIGHT][STRIP_GLYPHS * GLYPH_WIDTH + 1] = {
    {"        #    # #          #   ##  #  #      #      #   #                                      # ",
     "        #    # #   # #   #### ##  # # #     #     #     #   # # #   #                        #  ",
     "        #         ##### # #      #  # #           #     #    ###    #                        #  ",
     "        #          # #   ###    #    #            #     #   # # # #####        ####         #   ",
     "        #          # #    # #  #    # # #         #     #           #                      #    ",
     "                  ##### ####  #  ## #  #          #     #           #                      #    ",
     "        #          # #    #   #  ##  ## #          #   #                  #           #   #     ",
     "                                                                         #                      ",
     "                                                                                                "},
    {" ###    #    ###  ####  #  #  #####  ###  #####  ###   ###                                 ###  ",
     "#   # ###   #   #     # #  #  #     #         # #   # #   #                ##       ##    #   # ",
     "#   #   #       #     # #  #  #     #        #  #   # #   #   #     #    ##   #####   ##      # ",
     "# # #   #     ##   ###  ##### ####  ####     #   ###   ####             #               #   ##  ",
     "#   #   #    #        #    #      # #   #   #   #   #     #              ##   #####   ##    #   ",
     "#   #   #   #         #    #      # #   #   #   #   #     #                ##       ##          ",
     " ###  ##### ##### ####     #  ####   ###    #    ###   ###    #     #                       #   ",
     "                                                                   #                            ",
     "                                                                                                "},
    {" ###    #   ####   #### ####  ##### #####  #### #   # #####   ### #   # #     #   # #   #  ###  ",
     "#   #  # #  #   # #     #   # #     #     #     #   #   #       # #   # #     ## ## ##  # #   # ",
     "# ### #   # #   # #     #   # #     #     #     #   #   #       # #  #  #     # # # ##  # #   # ",
     "# # # #   # ####  #     #   # ####  ####  #  ## #####   #       # ###   #     #   # # # # #   # ",
     "# ##  ##### #   # #     #   # #     #     #   # #   #   #       # #  #  #     #   # #  ## #   # ",
     "#     #   # #   # #     #   # #     #     #   # #   #   #   #   # #   # #     #   # #  ## #   # ",
     " #### #   # ####   #### ####  ##### #      #### #   # #####  ###  #   # ##### #   # #   #  ###  ",
     "                                                                                                ",
     "                                                                                                "},
    {"####   ###  ####   #### ##### #   # #   # #   # #   # #   # #####   ##  #      ##     #         ",
     "#   # #   # #   # #       #   #   # #   # #   #  # #  #   #     #   #    #      #    # #        ",
     "#   # #   # #   # #       #   #   # #   # #   #  # #   # #     #    #    #      #   #   #       ",
     "#   # #   # ####   ###    #   #   #  # #  #   #   #     #     #     #     #     #               ",
     "####  #   # #  #      #   #   #   #  # #  # # #  # #    #    #      #      #    #               ",
     "#     # # # #   #     #   #   #   #   #   ## ##  # #    #   #       #      #    #               ",
     "#      ###  #   # ####    #    ###    #   #   # #   #   #   #####   ##      #  ##               ",
     "          #                                                                               ##### ",
     "                                                                                                "},
    {" #          #               #         ###       #       #      #  #     ###                     ",
     "  #         #               #        #          #                 #       #                     ",
     "       ###  ####   ####  ####  ###  ####   #### ####  ###    ###  #   #   #   ####  ####   ###  ",
     "          # #   # #     #   # #   #  #    #   # #   #   #      #  #  #    #   # # # #   # #   # ",
     "       #### #   # #     #   # #####  #    #   # #   #   #      #  ###     #   # # # #   # #   # ",
     "      #   # #   # #     #   # #      #    #   # #   #   #      #  #  #    #   # # # #   # #   # ",
     "       #### ####   ####  ####  ####  #     #### #   # #####    #  #   #    ## # # # #   #  ###  ",
     "                                              #                #                                ",
     "                                           ###              ###                                 "},
    {"                         #                                           ##   #   ##          ##### ",
     "                         #                                          #     #     #         #   # ",
     "####   #### # ###  #### ####  #   # #   # #   # #   # #   # #####   #     #     #    ## # #   # ",
     "#   # #   # ##    #      #    #   # #   # # # #  # #  #   #    #  ##      #      ## #  #  #   # ",
     "#   # #   # #      ###   #    #   #  # #  # # #   #   #   #   #     #     #     #         #   # ",
     "#   # #   # #         #  #    #   #  # #  # # #  # #  #   #  #      #     #     #         #   # ",
     "####   #### #     ####    ###  ####   #    # #  #   #  #### #####    ##   #   ##          ##### ",
     "#         #                                               #               #                     ",
     "#         #                                            ###                                      "}};

static void draw_glyph(const Image *image, int left, int top, int scale, int character)
{
    int strip = (character - ' ') / STRIP_GLYPHS, first = (character - ' ') % STRIP_GLYPHS * GLYPH_WIDTH;
    for (int y = 0; y < GLYPH_HEIGHT * scale; y++)
        for (int x = 0; x < GLYPH_WIDTH * scale; x++)
            if (STRIPS[strip][y / scale][first + x / scale] != ' ')
                fill_rect(image, (Rect){left + x, top + y, left + x + 1, top + y + 1}, 0xf0f0f0);
}

void draw_text(const Image *image, Rect box, int scale, const char *text)
{
    int left = box.x0;
    for (const uint8_t *at = (const uint8_t *)text; *at && left + GLYPH_WIDTH * scale <= box.x1; at++) {
        if ((*at & 0xc0) == 0x80) /* it continues a character of UTF-8 */
            continue;
        draw_glyph(image, left, box.y0, scale, *at >= ' ' && *at < UNKNOWN_GLYPH ? *at : UNKNOWN_GLYPH);
        left += GLYPH_WIDTH * scale;
    }
}

void fill_rect(const Image *image, Rect rect, uint32_t rgb)
{
    rect = rect_intersection(rect, (Rect){0, 0, image->width, image->height});
    for (int y = rect.y0; y < rect.y1; y++) {
        uint8_t *row = (uint8_t *)image->pixels + (size_t)y * image_row_size(image);
        for (int x = rect.x0; x < rect.x1; x++)
            for (int channel = 0; channel < 3; channel++)
                row[3 * x + channel] = (uint8_t)(rgb >> (16 - 8 * channel));
    }
}

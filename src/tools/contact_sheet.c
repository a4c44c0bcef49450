#include "tools/contact_sheet.h"

#include <string.h>

enum { LONGEST_SIDE = 2048, GAP = 8, CHECKER_SIZE = 8 };

static int label_height(const ContactSheet *sheet)
{
    return (GLYPH_HEIGHT + 3) * sheet->text_scale;
}

bool sheet_begin(Arena *arena, ContactSheet *sheet, const char *title, int count, int width, int height,
                 int longest_label)
{
    int columns = count <= 3 ? count : (int)ceil(sqrt(count)), rows = (count + columns - 1) / columns;
    double shrink = real_max(int_max(columns * width, rows * height) / (double)LONGEST_SIDE, 1);
    *sheet = (ContactSheet){.columns = columns,
                            .width = int_max((int)(width / shrink), 1),
                            .height = int_max((int)(height / shrink), 1)};
    sheet->text_scale = sheet->width >= 2 * GLYPH_WIDTH * int_max(longest_label, 12) ? 2 : 1;
    sheet->cell_width = int_max(sheet->width, longest_label * GLYPH_WIDTH * sheet->text_scale) + GAP;
    int title_width = (int)size_min(strlen(title) * GLYPH_WIDTH * (size_t)sheet->text_scale, LONGEST_SIDE);
    Image *image = &sheet->image;
    *image =
        (Image){GAP + int_max(columns * sheet->cell_width, title_width + GAP),
                GAP + (rows + 1) * label_height(sheet) + rows * (sheet->height + GAP), 3, OMBRA_U8, NULL};
    image->pixels = arena_allocate(arena, image_size(image), 1);
    if (!image->pixels)
        return false;
    memset(image->pixels, 0x20, image_size(image));
    draw_text(image, (Rect){GAP, GAP, image->width, image->height}, sheet->text_scale, title);
    srgb_table_fill(&sheet->srgb);
    return true;
}

/* The mean of a box of the picture in linear light, over a grey where it is transparent. */
static void average(const ContactSheet *sheet, const Image *picture, Rect box, float grey, uint8_t *out)
{
    float sums[3] = {0}, area = (float)((box.x1 - box.x0) * (box.y1 - box.y0));
    for (int y = box.y0; y < box.y1; y++) {
        const uint8_t *pixel = (const uint8_t *)picture->pixels + (size_t)y * image_row_size(picture) +
                               (size_t)box.x0 * image_pixel_size(picture);
        for (int x = box.x0; x < box.x1; x++, pixel += picture->channels) {
            float alpha = picture->channels == 4 ? (float)pixel[3] / 255 : 1;
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += alpha * sheet->srgb.linear[pixel[channel]] + (1 - alpha) * grey;
        }
    }
    for (int channel = 0; channel < 3; channel++)
        out[channel] = nearest_byte(&sheet->srgb, sums[channel] / area);
}

/* Open in the middle, and white on black so that it shows on any colour. */
static void draw_sight(const Image *image, Rect within, int x, int y)
{
    static const Rect ARMS[] = {{-9, 0, -3, 1}, {4, 0, 10, 1}, {0, -9, 1, -3}, {0, 4, 1, 10}};
    for (const Rect *arm = ARMS; arm < ARMS + COUNT_OF(ARMS); arm++) {
        for (int rim = 1; rim >= 0; rim--) {
            Rect rect = {x + arm->x0 - rim, y + arm->y0 - rim, x + arm->x1 + rim, y + arm->y1 + rim};
            fill_rect(image, rect_intersection(rect, within), rim ? 0 : 0xffffff);
        }
    }
}

void sheet_add(const ContactSheet *sheet, int index, const Image *picture, const char *label, const int *mark)
{
    const Image *image = &sheet->image;
    int width = sheet->width, height = sheet->height, text = label_height(sheet);
    int left = GAP + index % sheet->columns * sheet->cell_width;
    int top = GAP + text + index / sheet->columns * (height + text + GAP);
    for (int y = 0; y < height; y++) {
        uint8_t *out =
            (uint8_t *)image->pixels + (size_t)(top + y) * image_row_size(image) + 3 * (size_t)left;
        for (int x = 0; x < width; x++, out += 3) {
            int x0 = x * picture->width / width, y0 = y * picture->height / height;
            Rect box = {x0, y0, int_max((x + 1) * picture->width / width, x0 + 1),
                        int_max((y + 1) * picture->height / height, y0 + 1)};
            average(sheet, picture, box, (x / CHECKER_SIZE + y / CHECKER_SIZE) % 2 ? 0.3f : 0.5f, out);
        }
    }
    if (mark)
        draw_sight(image, (Rect){left, top, left + width, top + height},
                   left + mark[0] * width / picture->width, top + mark[1] * height / picture->height);
    draw_text(image,
              (Rect){left, top + height + 2 * sheet->text_scale, left + sheet->cell_width, image->height},
              sheet->text_scale, label);
}

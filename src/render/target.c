#include "render/target.h"

bool choose_region(Context *context, ombra_region r, int width, int height, Rect *region)
{
    if (!r.x && !r.y && !r.width && !r.height)
        r = (ombra_region){0, 0, width, height};
    if (r.x < 0 || r.y < 0 || r.width < 1 || r.height < 1 || r.width > width - r.x || r.height > height - r.y)
        return fail(context, "the region %d,%d,%d,%d is not within the %dx%d image", r.x, r.y, r.width,
                    r.height, width, height);
    *region = (Rect){r.x, r.y, r.x + r.width, r.y + r.height};
    return true;
}

bool choose_target(Frame *frame, const ombra_frame_desc *desc, const Image *image)
{
    const Output *output = &frame->pose->output;
    if (!choose_region(frame->context, desc->region, output->width, output->height, &frame->region))
        return false;
    if ((unsigned)desc->view > OMBRA_VIEW_ID)
        return fail(frame->context, "view: %d is no ombra_view", desc->view);

    int width = frame->region.x1 - frame->region.x0, height = frame->region.y1 - frame->region.y0;
    ombra_sample_type type = desc->linear ? OMBRA_F32 : OMBRA_U8;
    if (image->pixels) {
        frame->image = *image;
        if (image->width != width || image->height != height || image->type != type || image->channels < 3 ||
            image->channels > 4)
            return fail(frame->context, "the image to render into must be %dx%d, with 3 or 4 channels of %s",
                        width, height, desc->linear ? "OMBRA_F32" : "OMBRA_U8");
        return true;
    }
    frame->image = (Image){width, height, output->background == BACKGROUND_TRANSPARENT ? 4 : 3, type, NULL};
    frame->image.pixels = arena_allocate(frame->arena, image_size(&frame->image), 1);
    return frame->image.pixels != NULL;
}

#include "render/target.h"

bool choose_target(Frame *frame, const ombra_frame_desc *desc, const Image *image)
{
    const Output *output = &frame->pose->output;
    ombra_region r = desc->region;
    if (!r.x && !r.y && !r.width && !r.height)
        r = (ombra_region){0, 0, output->width, output->height};
    if (r.x < 0 || r.y < 0 || r.width < 1 || r.height < 1 || r.width > output->width - r.x ||
        r.height > output->height - r.y)
        return fail(frame->context, "the region %d,%d,%d,%d is not within the %dx%d image", r.x, r.y, r.width,
                    r.height, output->width, output->height);
    if ((unsigned)desc->view > OMBRA_VIEW_ID)
        return fail(frame->context, "view: %d is no ombra_view", desc->view);
    frame->region = (Rect){r.x, r.y, r.x + r.width, r.y + r.height};

    ombra_sample_type type = desc->linear ? OMBRA_F32 : OMBRA_U8;
    if (image->pixels) {
        frame->image = *image;
        if (image->width != r.width || image->height != r.height || image->type != type ||
            image->channels < 3 || image->channels > 4)
            return fail(frame->context, "the image to render into must be %dx%d, with 3 or 4 channels of %s",
                        r.width, r.height, desc->linear ? "OMBRA_F32" : "OMBRA_U8");
        return true;
    }
    frame->image =
        (Image){r.width, r.height, output->background == BACKGROUND_TRANSPARENT ? 4 : 3, type, NULL};
    frame->image.pixels = arena_allocate(frame->arena, image_size(&frame->image), 1);
    return frame->image.pixels != NULL;
}

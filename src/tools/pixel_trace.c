#include "tools/pixel_trace.h"

#include <stdlib.h>

bool keep_frame(Trace *trace, const Frame *frame)
{
    FrameTrace *kept = (FrameTrace *)trace;
    kept->pose = *frame->pose;
    kept->frame = *frame;
    kept->frame.pose = &kept->pose;
    return true;
}

/* Resolved points may share their samples, so their `id` is their number. */
static void take_term(Trace *trace, const Traced *traced)
{
    PixelTrace *pixel = (PixelTrace *)trace;
    Traced kept = *traced;
    if (traced->term >= TERM_RESOLVED_COLOR)
        kept.id = pixel->counts[traced->term];
    pixel->counts[traced->term]++;
    buffer_append(traced->term == TERM_TRAITS ? &pixel->points : &pixel->terms, &kept, sizeof kept);
}

static int64_t point_key(const Traced *traced)
{
    if (traced->term >= TERM_RESOLVED_COLOR)
        return traced->id;
    return (traced->layer ? 16 * ((int64_t)traced->id + 1) : 0) + traced->samples;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_terms(const void *first, const void *second)
{
    const Traced *a = first, *b = second;
    return 4 * ORDER(a->term, b->term) + 2 * ORDER(point_key(a), point_key(b)) +
           ORDER((uintptr_t)a->subject, (uintptr_t)b->subject);
}

bool trace_pixel(ombra_scene *scene, double time, int x, int y, PixelTrace *pixel)
{
    *pixel = (PixelTrace){.base.trace = {{x, y, x + 1, y + 1}, UINT64_MAX, keep_frame, take_term},
                          .terms.context = scene->context,
                          .points.context = scene->context};
    FrameTrace *base = &pixel->base;
    ombra_frame_desc frame = {.time = time, .region = {x, y, 1, 1}};
    if (!scene_render(scene, &frame, &base->trace, &base->image, &base->report) ||
        !context_alive(scene->context))
        return false;
    qsort(pixel->terms.data, pixel->terms.size / sizeof(Traced), sizeof(Traced), compare_terms);
    return true;
}

void pixel_trace_free(PixelTrace *pixel)
{
    buffer_free(&pixel->terms);
    buffer_free(&pixel->points);
}

const Traced *find_term(const PixelTrace *pixel, const Traced *point, Term term, const void *subject)
{
    Traced key = *point;
    key.term = term;
    key.subject = subject;
    return bsearch(&key, pixel->terms.data, pixel->terms.size / sizeof key, sizeof key, compare_terms);
}

const Traced *find_resolved_term(const PixelTrace *pixel, int n, Term term)
{
    return find_term(pixel, &(Traced){.id = n}, term, NULL);
}

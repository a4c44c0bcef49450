/* Every term that the kernels hand over for one pixel. */
#pragma once

#include "api/scene.h"
#include "passes/frame_state.h"

/* A Trace that keeps its frame, for when the terms have all come. */
typedef struct FrameTrace {
    Trace trace;
    Frame frame;
    Pose pose;
    ombra_frame_report report;
    Image image;
} FrameTrace;

/* Fits Trace.begin. */
bool keep_frame(Trace *trace, const Frame *frame);

typedef struct PixelTrace {
    FrameTrace base;
    Buffer terms;           /* of Traced, sorted */
    Buffer points;          /* of Traced: each one's TERM_TRAITS; the layers come last, nearest first */
    int counts[TERM_COUNT]; /* of each term */
} PixelTrace;

/* Renders the pixel alone. Whatever it returns, pixel_trace_free() follows. */
bool trace_pixel(ombra_scene *scene, double time, int x, int y, PixelTrace *pixel);
void pixel_trace_free(PixelTrace *pixel);

/* NULL if the kernels did not get that far. `subject` is NULL for a term that has none. */
const Traced *find_term(const PixelTrace *pixel, const Traced *point, Term term, const void *subject);

/* The same for the nth of the points that were resolved. */
const Traced *find_resolved_term(const PixelTrace *pixel, int n, Term term);

/* How `explain` and `passes` see inside the kernels.
 *
 *     TRACE(batch, v, lit, TERM_SKY_DIFFUSE, light.diffuse);
 *
 * hands those lanes of the batch's vector v to the frame's Trace. It does so only in the kernels' `trace`
 * variant, which a frame runs only if it has a Trace. In the others it is checked and compiles to nothing. */
#pragma once

#include "shading/surface.h"
#include "shading/terms.h"

#ifdef OMBRA_TRACE
enum { TRACING = 1 };
#else
enum { TRACING = 0 };
#endif

#define TRACE(batch, v, lanes, term, value) TRACE_OF(NULL, batch, v, lanes, term, value)
#define TRACE_OF(subject, batch, v, lanes, term, value) \
    (TRACING ? trace_lanes(lanes_of_batch(batch, v, lanes), term, subject, TRACED_VALUE(value)) : (void)0)

/* What the whole batch holds at this stage. */
#define TRACE_SURFACES(batch) (TRACING ? trace_surfaces(batch) : (void)0)
#define TRACE_SCENE_COLOR(batch, term) (TRACING ? trace_scene_color(batch, term) : (void)0)

typedef struct TracedLanes {
    Trace *trace;
    unsigned bits;
    bool layer;
    vint x, y, samples, id;
} TracedLanes;

typedef struct TracedValue {
    int count;
    vfloat parts[4];
} TracedValue;

#define TRACED_VALUE(value) \
    _Generic((value), vfloat : traced_number, vfloat3 : traced_triple, SceneColor : traced_scene_color)(value)

static inline TracedValue traced_number(vfloat value)
{
    return (TracedValue){1, {value}};
}

static inline TracedValue traced_triple(vfloat3 value)
{
    return (TracedValue){3, {value.x, value.y, value.z}};
}

static inline TracedValue traced_scene_color(SceneColor scene)
{
    return (TracedValue){4, {scene.color.x, scene.color.y, scene.color.z, scene.diffuse_luminance}};
}

static inline TracedLanes lanes_of_batch(const Batch *batch, int v, vmask lanes)
{
    return (TracedLanes){batch->trace,          v_bits(lanes),     batch->of_layers, v_to_int(batch->x[v]),
                         v_to_int(batch->y[v]), batch->samples[v], batch->id[v]};
}

static inline void trace_lanes(TracedLanes lanes, Term term, const void *subject, TracedValue value)
{
    if (!(lanes.trace->terms >> term & 1))
        return;
    Rect area = lanes.trace->area;
    vmask wanted = vi_greater(lanes.x, area.x0 - 1) & vi_less(lanes.x, area.x1) &
                   vi_greater(lanes.y, area.y0 - 1) & vi_less(lanes.y, area.y1);
    FOR_EACH_BIT (lane, lanes.bits & v_bits(wanted)) {
        Traced traced = {
            term,
            subject,
            lanes.x[lane],
            lanes.y[lane],
            lanes.samples[lane],
            lanes.layer,
            lanes.id[lane],
            value.count,
            {value.parts[0][lane], value.parts[1][lane], value.parts[2][lane], value.parts[3][lane]}};
        lanes.trace->take(lanes.trace, &traced);
    }
}

static inline void trace_surfaces(const Batch *batch)
{
    for (int v = 0; v < batch->vector_count; v++) {
        const Surface *s = &batch->surfaces[v];
        /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): read only with tracing on */
        vmask lanes = has_trait(s, TRAIT_SURFACE), lit = has_trait(s, TRAIT_LIT);
        TRACE(batch, v, vi_greater(batch->samples[v], 0), TERM_TRAITS, v_to_float(s->traits));
        if (!v_any(lanes))
            continue;
        TRACE(batch, v, lanes, TERM_INSTANCE, v_to_float(s->material->instance));
        TRACE(batch, v, lanes, TERM_POSITION, s->position);
        TRACE(batch, v, lanes, TERM_NORMAL, s->normal);
        TRACE(batch, v, lanes, TERM_BASE_COLOR, s->base_color);
        TRACE(batch, v, lanes, TERM_OPACITY, s->material->opacity);
        TRACE(batch, v, lit, TERM_DIFFUSE_COLOR, s->diffuse_color);
        TRACE(batch, v, lit, TERM_F0, s->material->f0);
        TRACE(batch, v, lit, TERM_ROUGHNESS, s->material->roughness);
        TRACE(batch, v, lit, TERM_EMISSIVE, s->material->emissive);
        TRACE(batch, v, lanes, TERM_AFTER_EMISSION, batch->scene[v]);
    }
}

static inline void trace_scene_color(const Batch *batch, Term term)
{
    for (int v = 0; v < batch->vector_count; v++)
        TRACE(batch, v, has_trait(&batch->surfaces[v], TRAIT_SURFACE), term, batch->scene[v]);
}

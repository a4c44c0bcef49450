/* Percentage-closer soft shadows (Fernando 2005).
 *
 * By similar triangles, a blocker's penumbra has a radius in texels of `spread` times its height. That holds
 * for both kinds of depth: a distance under a directional light, and its reciprocal under a local one.
 *
 * Taps are dear, and plain loads cheap. So the heights around a point are bounded first, and only the taps
 * whose results the bounds leave open are taken. */
#include <float.h>

#include "shadows/filters.h"
#include "shadows/height_bounds.h"
#include "shadows/heights.h"

enum { RING_TAPS = 8, DISC_TAPS = 48 };
enum { TAP_MARGIN = 2 }; /* a tap reads texels up to this far from it */

typedef struct Penumbra {
    float spread;
    float widest, highest_depth; /* of any blocker in the map */
} Penumbra;

static Penumbra penumbra_of(const Shadow *shadow, const PlacedMap *placed)
{
    const View *view = &placed->map->bins.view;
    double half_size = shadow->light->source->source_size / 2;
    int resolution = shadow->group ? shadow->group->resolution : shadow->light->source->shadow_resolution;
    return (Penumbra){
        (float)(view->scale * (view->orthographic ? tan_degrees(real_min(half_size, 89)) : half_size)),
        (float)widest_penumbra(resolution),
        (float)(view->orthographic ? view->far - placed->start : 1 / placed->start)};
}

/* At least as soft as a texel, or the map's steps would show. */
LANE_FUNCTION vfloat radius_for(Penumbra penumbra, vfloat height)
{
    return v_clamp(height * penumbra.spread, 1.25f, penumbra.widest);
}

/* ---- The filter ---- */

/* A vector of points on their way through it. */
typedef struct Search {
    Probe probe;
    vfloat reach; /* the radius of the last ring in which a blocker may count */
    vfloat shadowed;
    vmask wanted; /* the lanes at hand that are not yet settled */
} Search;

/* The mean radius of the penumbras that reach the point, or 0. The search goes out in rings that double, so
 * it is as fine as the penumbra that it may find there. */
static vfloat find_blockers(const Search *search, Penumbra penumbra)
{
    static const float ring[RING_TAPS][2] = {{1, 0},  {0.7071f, 0.7071f},   {0, 1},  {-0.7071f, 0.7071f},
                                             {-1, 0}, {-0.7071f, -0.7071f}, {0, -1}, {0.7071f, -0.7071f}};
    const Probe *probe = &search->probe;
    PageGrid grid = page_grid_of(probe->map);
    vmask wanted = search->wanted;
    Tap centre = place_tap(grid, &probe->receiver, v_splat(0.0f), v_splat(0.0f), 1), taps[RING_TAPS];
    vfloat sum, height;
    read_heights(probe, &centre, 1, wanted, &sum);
    vfloat count = blocks(sum);
    for (int texels = 2; v_any(wanted); texels *= 2) {
        vfloat radius = v_min((float)texels, search->reach), least = v_max(radius * 0.5f - 2.0f, 0.0f);
        for (int i = 0; i < RING_TAPS; i++)
            taps[i] = place_tap(grid, &probe->receiver, radius * ring[i][0], radius * ring[i][1], 1);
        for (int i = 0; i < RING_TAPS; i++) {
            read_heights(probe, &taps[i], 1, wanted, &height);
            height = v_select(v_at_least(height * penumbra.spread, least), height, 0.0f);
            sum += height;
            count += blocks(height);
        }
        wanted &= v_less(radius, search->reach);
    }
    return v_select(v_greater(count, 0.0f), radius_for(penumbra, sum / count), 0.0f);
}

/* Vogel's spiral, which covers a disc of radius 1 evenly. */
typedef struct Spiral {
    float distance[DISC_TAPS], x[DISC_TAPS], y[DISC_TAPS];
} Spiral;

static Spiral vogel_spiral(void)
{
    const float golden_cosine = -0.73736888f, golden_sine = 0.67549029f;
    Spiral spiral;
    float x = 1, y = 0;
#pragma GCC unroll 48 /* which leaves constants */
    for (int i = 0; i < DISC_TAPS; i++) {
        spiral.distance[i] = sqrtf(((float)i + 0.5f) / DISC_TAPS);
        spiral.x[i] = x;
        spiral.y[i] = y;
        x = spiral.x[i] * golden_cosine - spiral.y[i] * golden_sine;
        y = spiral.x[i] * golden_sine + spiral.y[i] * golden_cosine;
    }
    return spiral;
}

LANE_FUNCTION vfloat bilinear(vfloat a, vfloat b, vfloat c, vfloat d, vfloat fx, vfloat fy)
{
    return v_mix(v_mix(a, b, fx), v_mix(c, d, fx), fy);
}

/* The mean of bilinear comparisons on the spiral. */
static vfloat filter_disc(const Search *search, const Spiral *spiral, vfloat radius)
{
    PageGrid grid = page_grid_of(search->probe.map);
    Tap taps[DISC_TAPS];
    for (int i = 0; i < DISC_TAPS; i++) {
        vfloat distance = radius * spiral->distance[i];
        taps[i] =
            place_tap(grid, &search->probe.receiver, distance * spiral->x[i], distance * spiral->y[i], 2);
    }
    vfloat sum = {0}, h[4];
    for (const Tap *tap = taps; tap < taps + DISC_TAPS; tap++) {
        read_heights(&search->probe, tap, 2, search->wanted, h);
        sum += bilinear(blocks(h[0]), blocks(h[1]), blocks(h[2]), blocks(h[3]), tap->fx, tap->fy);
    }
    return sum / (float)DISC_TAPS;
}

/* The same where the comparisons have been made, as the bits of trace_silhouette(). It needs no gathers. */
static vfloat filter_silhouette(const Receiver *r, const Spiral *spiral, vfloat radius, Rect texels,
                                const uint32_t *rows)
{
    vfloat sum = {0};
    for (int i = 0; i < DISC_TAPS; i++) {
        vfloat distance = radius * spiral->distance[i];
        vfloat x = start_of_tap(r->x, distance * spiral->x[i], 2),
               y = start_of_tap(r->y, distance * spiral->y[i], 2);
        vfloat left = v_floor(x), top = v_floor(y);
        vuint column = (vuint)v_to_int(left - (float)texels.x0) % SILHOUETTE_WIDTH;
        vint row = v_to_int(top - (float)texels.y0) & (SILHOUETTE_HEIGHT - 1);
        vint above = (vint)((vuint)v_lookup64((const float *)rows, row) >> column);
        vint below = (vint)((vuint)v_lookup64((const float *)rows + 1, row) >> column);
        sum += bilinear(v_to_float(above & 1), v_to_float(above >> 1 & 1), v_to_float(below & 1),
                        v_to_float(below >> 1 & 1), x - left, y - top);
    }
    return sum / (float)DISC_TAPS;
}

/* ---- Bounds ---- */

/* If no blocker is higher than `greatest`, none counts in a ring beyond twice its penumbra and 4 texels. */
LANE_FUNCTION void narrow_search(Search *search, Penumbra penumbra, vfloat greatest)
{
    vfloat last = v_fma(v_max(greatest, 0.0f), 2.001f * penumbra.spread, 4.001f);
    vfloat power_of_two = (vfloat)((vint)last & 0x7f800000);
    search->reach = v_select(search->wanted & v_less(last, search->reach), power_of_two, search->reach);
    search->wanted &= v_not(v_at_most(greatest, 0.0f));
}

/* For a radius: whole texels, with room for the taps. 0 stays 0. */
LANE_FUNCTION int margin_for(vfloat radii)
{
    float widest = v_highest(radii);
    return widest > 0 ? (int)(widest + 0.999f) + TAP_MARGIN : 0;
}

/* Some vectors whose points are bounded together. */
typedef struct Survey {
    Search *first, *end;
    Rect points;   /* the texels that they lie in */
    int most_area; /* of a slab: beyond it, tapping is cheaper */
    int margin;    /* by which the slab reaches beyond the points; 0 if there is none */
    Slab slab;
} Survey;

/* With the slopes of the first point. There must be one. */
static Survey survey_of(Search *first, Search *end, int most_area)
{
    while (!v_any(first->wanted))
        first++;
    vfloat left = v_splat(FLT_MAX), top = left, right = -left, bottom = -left;
    for (const Search *s = first; s < end; s++) {
        vfloat x = v_floor(s->probe.receiver.x), y = v_floor(s->probe.receiver.y);
        left = v_select(s->wanted, v_min(x, left), left);
        top = v_select(s->wanted, v_min(y, top), top);
        right = v_select(s->wanted, v_max(x, right), right);
        bottom = v_select(s->wanted, v_max(y, bottom), bottom);
    }
    Rect points = {(int)v_lowest(left), (int)v_lowest(top), (int)v_highest(right) + 1,
                   (int)v_highest(bottom) + 1};
    return (Survey){first, end, points, most_area,
                    .slab = slab_along(&first->probe.receiver, v_first(first->wanted))};
}

/* False if no slab of that margin is worth fitting. */
static bool survey_to(Survey *survey, int margin)
{
    Rect r = rect_grown(survey->points, margin);
    if (margin == 0 || (int64_t)(r.x1 - r.x0) * (r.y1 - r.y0) > survey->most_area)
        return false;
    if (margin != survey->margin) {
        survey->slab.texels = r;
        fit_slab(&survey->slab, survey->first->probe.map, survey->first->probe.drawer);
    }
    survey->margin = margin;
    return true;
}

LANE_FUNCTION HeightRange heights_found(const Survey *survey, const Search *search)
{
    return heights_in_slab(&survey->slab, &search->probe.receiver, (float)survey->margin);
}

static int margin_to_search(const Survey *survey)
{
    vfloat widest = {0};
    for (const Search *s = survey->first; s < survey->end; s++)
        widest = v_max(widest, v_select(s->wanted, s->reach, 0.0f));
    return margin_for(widest);
}

static void narrow_by_pages(const Survey *survey, Penumbra penumbra)
{
    const Probe *probe = &survey->first->probe;
    for (int before = INT32_MAX, margin; (margin = margin_to_search(survey)) > 0 && margin < before;
         before = margin) {
        float highest = highest_in_pages(probe->map, probe->drawer, rect_grown(survey->points, margin));
        for (Search *s = survey->first; s < survey->end; s++) {
            const Receiver *r = &s->probe.receiver;
            vfloat fall = (v_abs(r->slope_x) + v_abs(r->slope_y)) * (s->reach + (float)TAP_MARGIN);
            narrow_search(s, penumbra, highest - r->depth + v_fma(v_abs(r->depth), 1e-6f, fall));
        }
    }
}

/* Settles the points whose discs are all blocked or all open, if they are within this margin. */
static void settle_discs(Survey *survey, int margin)
{
    if (!survey_to(survey, margin))
        return;
    for (Search *s = survey->first; s < survey->end; s++) {
        HeightRange heights = heights_found(survey, s);
        vmask umbra = s->wanted & v_greater(heights.least, 0.0f);
        s->shadowed = v_select(umbra, 1.0f, s->shadowed);
        s->wanted &= v_not(umbra | v_at_most(heights.greatest, 0.0f));
    }
}

/* A narrower search has a smaller slab, which may narrow it again. No disc is wider than the highest blocker
 * in the last makes it. */
static void narrow_by_slabs(Survey *survey, Penumbra penumbra)
{
    vfloat widest_disc = {0};
    for (int margin; (margin = margin_to_search(survey)) != survey->margin && survey_to(survey, margin);) {
        widest_disc = v_splat(0.0f);
        for (Search *s = survey->first; s < survey->end; s++) {
            vfloat greatest = heights_found(survey, s).greatest;
            narrow_search(s, penumbra, greatest);
            widest_disc =
                v_max(widest_disc, v_select(s->wanted, radius_for(penumbra, greatest * 1.001f), 0.0f));
        }
    }
    settle_discs(survey, margin_for(widest_disc));
}

/* ---- A batch ---- */

enum { MOST_AREA_OF_VECTOR = 64 * 64, MOST_AREA_OF_BATCH = 256 * 256 };

/* Points are surveyed together if they are this many texels from the first. */
enum { NEIGHBOURLY = 64, MOST_SURVEYS = 4 };

/* Points on one plane, as most of a vector's are, find the same texels blocking. */
static vfloat filter_penumbra(const Survey *survey, const Spiral *spiral, vfloat radius)
{
    const Search *s = survey->first;
    int margin = margin_for(v_select(s->wanted, radius, 0.0f));
    Slab planes = survey->slab;
    planes.texels = rect_grown(survey->points, margin);
    HeightRange each = plane_in_slab(&planes, &s->probe.receiver, (float)margin);
    planes.low = v_lowest(v_select(s->wanted, each.least, FLT_MAX));
    planes.high = v_highest(v_select(s->wanted, each.greatest, -FLT_MAX));
    uint32_t rows[SILHOUETTE_HEIGHT + 1];
    rows[SILHOUETTE_HEIGHT] = 0;
    if (survey->most_area && trace_silhouette(&planes, s->probe.map, s->probe.drawer, rows))
        return filter_silhouette(&s->probe.receiver, spiral, radius, planes.texels, rows);
    return filter_disc(s, spiral, radius);
}

static void pcss_shadow(Search *search, Penumbra penumbra, const Spiral *spiral, int most_area)
{
    Survey survey = survey_of(search, search + 1, most_area);
    narrow_by_slabs(&survey, penumbra);
    if (!v_any(search->wanted))
        return;
    vfloat radius = find_blockers(search, penumbra);
    search->wanted &= v_greater(radius, 0.0f);
    settle_discs(&survey, margin_for(v_select(search->wanted, radius, 0.0f)));
    if (v_any(search->wanted))
        search->shadowed =
            v_select(search->wanted, filter_penumbra(&survey, spiral, radius), search->shadowed);
}

/* Wants the first point that is left, and those within `distance` of it. False if none is left. */
static bool take_neighbours(Search *searches, vmask *left, int count, float distance)
{
    int first = 0;
    while (first < count && !v_any(left[first]))
        first++;
    if (first == count)
        return false;
    int lane = v_first(left[first]);
    float x = searches[first].probe.receiver.x[lane], y = searches[first].probe.receiver.y[lane];
    for (int v = 0; v < count; v++) {
        const Receiver *r = &searches[v].probe.receiver;
        searches[v].wanted = left[v] & v_less(v_max(v_abs(r->x - x), v_abs(r->y - y)), distance);
        left[v] &= v_not(searches[v].wanted);
    }
    return true;
}

void add_soft_shadow(const Shadow *shadow, const PlacedMap *placed, PageDrawer *drawer, const Batch *batch,
                     const vfloat *weights, vfloat *shadowed)
{
    const float beyond_any_map = 1.25f * OMBRA_MAX_SIDE;
    Penumbra penumbra = penumbra_of(shadow, placed);
    Spiral spiral = vogel_spiral();
    Search searches[BATCH_VECTORS];
    vmask left[BATCH_VECTORS];
    int count = batch->vector_count;
    for (int v = 0; v < count; v++) {
        Receiver r = receiver_in(placed, batch->surfaces[v].position, batch->surfaces[v].face_normal);
        vfloat reach = v_clamp((penumbra.highest_depth - r.depth) * penumbra.spread, 3.0f, penumbra.widest);
        searches[v] = (Search){{placed->map, drawer, r}, .reach = reach};
        left[v] = v_greater(weights[v], 0.0f) & r.in_front & v_less(v_abs(r.x), beyond_any_map) &
                  v_less(v_abs(r.y), beyond_any_map);
    }
    for (int i = 0; take_neighbours(searches, left, count, i < MOST_SURVEYS ? NEIGHBOURLY : INFINITY); i++) {
        if (i < MOST_SURVEYS) {
            Survey survey = survey_of(searches, searches + count, MOST_AREA_OF_BATCH);
            narrow_by_pages(&survey, penumbra);
            narrow_by_slabs(&survey, penumbra);
        }
        for (int v = 0; v < count; v++)
            if (v_any(searches[v].wanted))
                pcss_shadow(&searches[v], penumbra, &spiral, i < MOST_SURVEYS ? MOST_AREA_OF_VECTOR : 0);
    }
    for (int v = 0; v < count; v++)
        shadowed[v] = v_select(v_greater(weights[v], 0.0f),
                               v_fma(searches[v].shadowed, weights[v], shadowed[v]), shadowed[v]);
}

/* Horizon-based occlusion (Bavoil, Sainz and Dimitrov 2008), integrated with the cosine over slices around
 * the view vector (Jimenez et al. 2016). It sees all that the camera sees, and nothing else. */
#include "shading/occlusion_grid.h"
#include "simd/functions.h"

/* An occluder counts in full up to the first share of the radius, and fades out by the second. That is past
 * the radius, as the last step within it always falls short of it. */
static const float FADE_START = 1, FADE_END = 1.45f;

/* The squared sine of the lowest horizon that counts: facets and rounding stay below it. */
static const float LOWEST_HORIZON = 0.01f;

/* The depth buffer does not say how thick things are. Where the surface falls again behind an occluder, that
 * was probably thin, and the horizon sinks this much of the way at each step. */
static const float THINNESS = 0.15f;

void plan_horizon_search(const Grid *grid, double radius, HorizonSearch *search)
{
    search->radius = (float)real_min(radius, NOTHING_THERE / 1000);
    for (int phase = 0; phase < PHASES; phase++) {
        for (int d = 0; d < HORIZON_DIRECTIONS; d++) {
            double degrees = 360 * (d + (phase + 0.5) / PHASES) / HORIZON_DIRECTIONS;
            double cosine = cos_degrees(degrees), sine = sin_degrees(degrees);
            double jitter = (7 * (phase + d * PHASES) + 4 * d) % PHASES / (double)PHASES;
            search->cosines[phase][d] = (float)cosine;
            search->sines[phase][d] = (float)sine;
            for (int i = 0; i < HORIZON_STEPS; i++) { /* a cell apart at first, and ever further */
                double t = (i + jitter) / HORIZON_STEPS, length = 1 + 7 * t + (HORIZON_REACH - 8) * t * t * t;
                int x = (int)floor(length * cosine + 0.5), y = (int)floor(length * -sine + 0.5);
                search->steps[phase][d][i] =
                    (HorizonStep){x, y, (float)x * grid->lens.per_scale, (float)-y * grid->lens.per_scale,
                                  (float)sqrt(x * x + y * y)};
            }
        }
    }
}

/* Half a plane through the view vector. In it, the normal's part is `length` long, and leans from the view
 * vector towards `aside` by an angle with this cosine and sine. */
typedef struct Slice {
    vfloat3 view, aside;
    vfloat length, per_length, cosine, sine;
} Slice;

LANE_FUNCTION Slice slice_towards(const Cells *cells, vfloat3 view, float right, float up)
{
    vfloat3 on_screen = v3_splat((Float3){right, up, 0});
    vfloat3 aside = v3_normalize(v3_step(on_screen, view, -v_fma(view.x, right, view.y * up)));
    vfloat n_v = v_max(v3_dot(cells->normal, view), 1e-3f), n_a = v3_dot(cells->normal, aside);
    vfloat length = v_sqrt(v_fma(n_v, n_v, n_a * n_a)), per_length = 1.0f / length;
    return (Slice){view, aside, length, per_length, n_v * per_length, n_a * per_length};
}

/* The highest elevation e above the surface, as 1 - cos e |cos e|: that is sin^2 e up to the normal, and goes
 * on rising beyond it. Heights come from the surface's own plane, so a plane never hides itself. */
LANE_FUNCTION vfloat find_horizon(const Grid *grid, const HorizonStep *steps, float radius,
                                  const Cells *cells, const Slice *slice, bool orthographic)
{
    const float fade_end2 = FADE_END * FADE_END, per_fade = 1 / (fade_end2 - FADE_START * FADE_START);
    vfloat3 upwards = v3_scale(cells->normal, slice->per_length);
    vfloat3 along = v3_step(v3_scale(slice->aside, slice->cosine), slice->view, -slice->sine);
    vfloat reach = v_select(cells->sure, 1.2f * FADE_END * radius / cells->size, 0.0f), highest = {0};
    float fade_slope = -per_fade / (radius * radius);
    for (const HorizonStep *step = steps; step < steps + HORIZON_STEPS; step++) {
        vmask within = v_less(step->length, reach);
        if (!v_any(within))
            break;
        vfloat3 to = offset_to(cells, orthographic, step->right, step->up,
                               distance_beside(grid, cells, step->x, step->y));
        vfloat length2 = v3_dot(to, to), height = v3_dot(to, upwards);
        vfloat sine2 = v_min(height * height / length2, 1.0f);
        vfloat elevation =
            v_select(v_less(v3_dot(to, along), 0.0f) & v_greater(sine2, 0.25f), 2.0f - sine2, sine2);
        vfloat fade = v_min(v_fma(length2, fade_slope, fade_end2 * per_fade), 1.0f);
        elevation = v_select(v_greater(height, 0.0f), elevation, 0.0f);
        vfloat lowered = v_fma(v_min(elevation - highest, 0.0f), fade * THINNESS, highest);
        highest = v_select(within & v_greater(fade, 0.0f), v_max(elevation * fade, lowered), highest);
    }
    return v_max(v_fma(highest, 1 + LOWEST_HORIZON, -LOWEST_HORIZON), 0.0f);
}

/* A direction in the slice is view cos t + aside sin t. These are the integrals of (n.direction) sin t dt,
 * alone and times the direction, from the horizon h to the surface at s. */
LANE_FUNCTION Hidden below_horizon(const Slice *slice, vfloat horizon)
{
    vfloat cos_s = -slice->sine, sin_s = slice->cosine;
    vfloat cos2_e = v_min(v_abs(1.0f - horizon), 1.0f);
    vfloat cos_e =
        v_max(v_flip_sign(v_sqrt(cos2_e), 1.0f - horizon), cos_s); /* no further than the view vector */
    vfloat sin_e = v_sqrt(v_max(v_fma(cos_e, -cos_e, 1.0f), 0.0f));
    vfloat cos_h = v_fma(cos_s, cos_e, sin_s * sin_e), sin_h = v_fma(sin_s, cos_e, -cos_s * sin_e);
    vfloat angle = v_atan2_turns(sin_e, cos_e) * (float)(2 * PI);

    vfloat n_v = slice->cosine * slice->length, n_a = slice->sine * slice->length;
    vfloat sin2 = sin_s * sin_s - sin_h * sin_h, sin_cos = sin_s * cos_s - sin_h * cos_h;
    vfloat sin3 = (sin_s * sin_s * sin_s - sin_h * sin_h * sin_h) * (1.0f / 3);
    vfloat cos3 = (cos_s * cos_s * cos_s - cos_h * cos_h * cos_h) * (1.0f / 3);
    return (Hidden){0.5f * v_fma(n_v, sin2, n_a * (angle - sin_cos)),
                    v3_step(v3_scale(slice->view, v_fma(n_a, sin3, -n_v * cos3)), slice->aside,
                            v_fma(n_v, sin3, n_a * (cos3 - (cos_s - cos_h))))};
}

Hidden search_horizons(const Grid *grid, const HorizonSearch *search, const Cells *cells)
{
    bool orthographic = grid->lens.orthographic;
    vfloat3 view = orthographic ? v3_splat((Float3){0, 0, 1})
                                : v3_normalize((vfloat3){-cells->right, -cells->up, v_splat(1.0f)});
    Slice slices[HORIZON_DIRECTIONS];
    vfloat horizons[HORIZON_DIRECTIONS];
    for (int d = 0; d < HORIZON_DIRECTIONS; d++)
        slices[d] =
            slice_towards(cells, view, search->cosines[cells->phase][d], search->sines[cells->phase][d]);
    for (int d = 0; d < HORIZON_DIRECTIONS; d++) {
        const HorizonStep *steps = search->steps[cells->phase][d];
        horizons[d] = orthographic ? find_horizon(grid, steps, search->radius, cells, &slices[d], true)
                                   : find_horizon(grid, steps, search->radius, cells, &slices[d], false);
    }
    Hidden sum = {0};
    for (int d = 0; d < HORIZON_DIRECTIONS; d++) {
        vmask raised = v_greater(horizons[d], 0.0f);
        if (!v_any(raised))
            continue;
        Hidden more =
            add_hidden(sum, below_horizon(&slices[d], horizons[d]), v_splat(2.0f / HORIZON_DIRECTIONS));
        sum = (Hidden){v_select(raised, more.share, sum.share), v3_select(raised, more.moment, sum.moment)};
    }
    return sum;
}

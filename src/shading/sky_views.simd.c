#include "shading/sky_views.h"

#include "base/jobs.h"
#include "shading/alpha_mask.h"

enum { TILES_ACROSS = 2, RESOLUTION = TILES_ACROSS * TILE_SIZE, DEPTH_STEPS = 0xffff };

/* ---- Drawing ---- */

typedef struct SizeClass {
    uint32_t *instances, count;
    Box bounds;
} SizeClass;

static bool hides_sky(const Pose *pose, const Instance *instance)
{
    return pose->objects[instance->object].mobility != MOBILITY_MOVABLE &&
           !material_is_layered(instance->material);
}

static Box bounds_above(const Pose *pose, double height)
{
    Box box = box_empty();
    for (uint32_t i = 0; i < pose->instance_count; i++)
        if (hides_sky(pose, &pose->instances[i]) && pose->instances[i].bounds.high.y > height)
            box = box_union(box, pose->instances[i].bounds);
    return box;
}

/* Returns how many classes have members. They come first. */
static int sort_by_size(const Pose *pose, Box *ground, SizeClass classes[SIZE_CLASSES])
{
    double lowest = bounds_above(pose, -INFINITY).low.y;
    Box all = bounds_above(pose, lowest);
    *ground = box_empty();
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        const Instance *instance = &pose->instances[i];
        if (!hides_sky(pose, instance))
            continue;
        if (instance->bounds.high.y <= lowest) {
            *ground = box_union(*ground, instance->bounds);
            continue;
        }
        SizeClass *group = &classes[box_longest_side(instance->bounds) < box_longest_side(all) / 2];
        group->instances[group->count++] = i;
        group->bounds = box_union(group->bounds, instance->bounds);
    }
    if (classes[0].count == 0) {
        classes[0] = classes[1];
        return classes[0].count > 0;
    }
    return 1 + (classes[1].count > 0);
}

/* A spherical Fibonacci lattice. Each phase of the pattern takes every sixteenth, from pole to pole. */
static Vec3 sky_direction(int number)
{
    double y = 1 - (2 * number + 1.0) / SKY_DIRECTIONS, radius = sqrt(1 - y * y);
    double longitude = 137.50776405003785 * number;
    return (Vec3){radius * cos_degrees(longitude), y, radius * sin_degrees(longitude)};
}

static View view_from(Vec3 direction, Box bounds)
{
    Affine axes = affine_look((Vec3){0, 0, 0}, vec3_scale(direction, -1), (Vec3){0, 1, 0});
    Affine to_axes = view_to_eye(&(View){.to_world = axes}, box_centre(bounds));
    Vec3 half = box_half_size(affine_box(&to_axes, bounds));
    double gap = real_max(0.01 * vec3_length(half), 1e-20);
    axes.origin = vec3_step(box_centre(bounds), direction, half.z + 2 * gap);
    return (View){.to_world = axes,
                  .scale = RESOLUTION / (2 * (real_max(half.x, half.y) + gap)),
                  .centre_x = RESOLUTION / 2.0,
                  .centre_y = RESOLUTION / 2.0,
                  .near = gap,
                  .far = 2 * half.z + 4 * gap,
                  .width = RESOLUTION,
                  .height = RESOLUTION,
                  .orthographic = true};
}

typedef struct Drawing {
    Arena *arena;
    const Pose *pose;
    SizeClass classes[SIZE_CLASSES];
    SkyViews *views;
} Drawing;

/* Depths are rounded away from the sky, so that rounding hides nothing. */
static void pack_tile(const View *view, const int32_t *tile, bool second, int32_t *words)
{
    float steps = (float)(DEPTH_STEPS / view->far);
    for (int i = 0; i < TILE_PIXELS; i += LANES) {
        vuint depth =
            (vuint)v_to_int(v_clamp((vfloat)vi_load(tile + i) * steps - 1.0f, 0.0f, (float)DEPTH_STEPS));
        vi_store(words + i, second ? vi_load(words + i) | (vint)(depth << 16) : (vint)depth);
    }
}

static void draw_view(void *data, size_t index, int worker)
{
    (void)worker;
    const Drawing *drawing = data;
    const SizeClass *group = &drawing->classes[index / SKY_DIRECTIONS];
    Bins bins = {view_from(drawing->views->directions[index % SKY_DIRECTIONS], group->bounds),
                 drawing->pose->instances,
                 group->instances,
                 group->count,
                 SIDES_THAT_CAST,
                 .tile_size = TILE_SIZE};
    Arena bin_arena = {.context = drawing->arena->context};
    Buffer scratch = {.context = drawing->arena->context};
    int32_t *depths = ARENA_RAW(drawing->arena, int32_t, (size_t)RESOLUTION * RESOLUTION / 2);
    bool ok = depths && bins_fill(&bin_arena, &(Bins *){&bins}, 1);
    for (int tile = 0; ok && tile < TILES_ACROSS * TILES_ACROSS; tile++) {
        _Alignas(CACHE_LINE) int32_t drawn[TILE_PIXELS];
        RasterTarget target = {&bins, tile, 1, drawn, .mask = alpha_mask};
        clear_tile(&target);
        ok = rasterize_tile(&target, &scratch);
        pack_tile(&bins.view, drawn, tile % 2, depths + (ptrdiff_t)(tile / 2) * TILE_PIXELS);
    }
    drawing->views->views[index / SKY_DIRECTIONS][index % SKY_DIRECTIONS] = (SkyView){bins.view, depths};
    buffer_free(&scratch);
    arena_free(&bin_arena);
}

const SkyViews *VARIANT(draw_sky_views)(Arena *arena, const Pose *pose)
{
    Drawing drawing = {arena, pose, .views = ARENA_RAW(arena, SkyViews, 1)};
    for (int i = 0; i < SIZE_CLASSES; i++) {
        drawing.classes[i] = (SizeClass){ARENA_RAW(arena, uint32_t, pose->instance_count), 0, box_empty()};
        if (!drawing.classes[i].instances || !drawing.views)
            return NULL;
    }
    for (int i = 0; i < SKY_DIRECTIONS; i++)
        drawing.views->directions[i] = sky_direction(i);
    drawing.views->class_count = sort_by_size(pose, &drawing.views->ground, drawing.classes);
    size_t count = (size_t)drawing.views->class_count * SKY_DIRECTIONS;
    return parallel_for(arena->context, count, draw_view, &drawing) ? drawing.views : NULL;
}

/* ---- Looking up ---- */

void place_sky_views(const SkyViews *views, const View *camera, EyeSkyViews *placed)
{
    Affine turn = camera->to_world;
    turn.origin = (Vec3){0, 0, 0};
    placed->source = views;
    placed->to_ground = to_matrix(turn);
    if (!box_is_empty(views->ground))
        placed->to_ground.origin = to_float3(vec3_sub(camera->to_world.origin, box_centre(views->ground)));
    for (int i = 0; i < SKY_DIRECTIONS; i++) {
        placed->directions[i] = to_float3(affine_transposed_vector(&turn, views->directions[i]));
        for (int group = 0; group < views->class_count; group++) {
            const View *view = &views->views[group][i].view;
            Affine to_screen = view_to_screen(view, camera->to_world.origin);
            Affine to_depth = {{1, 0, 0}, {0, 1, 0}, {0, 0, -DEPTH_STEPS / view->far}, {0, 0, DEPTH_STEPS}};
            to_screen = affine_compose(&to_screen, &turn);
            placed->to_texels[group][i] = to_matrix(affine_compose(&to_depth, &to_screen));
        }
    }
}

/* A point lifted a texel off its plane is clear of that plane all over the texel, whatever the slope. */
LANE_FUNCTION vmask is_covered(const SkyView *view, const Matrix *to_texels, const Cells *cells, vmask wanted)
{
    vfloat lift = v_fma(cells->size, 0.25f, (float)(1 / view->view.scale));
    vfloat3 at = v3_transform_point(to_texels, v3_step(cells->position, cells->normal, lift));
    wanted &= v_at_least(v_min(at.x, at.y), 0.0f) & v_less(v_max(at.x, at.y), (float)RESOLUTION);
    if (!v_any(wanted))
        return wanted;
    vint x = vi_select(wanted, v_to_int(at.x), 0), y = vi_select(wanted, v_to_int(at.y), 0);
    vuint word = (vuint)vi_gather(view->depths, 4 * ((y & TILE_SIZE) * TILE_SIZE + TILE_INDEX(x, y)));
    vint depth = (vint)(word >> (vuint)((x & TILE_SIZE) / (TILE_SIZE / 16))) & DEPTH_STEPS;
    return wanted & v_greater(v_to_float(depth), v_max(at.z, 0.0f));
}

/* `from` is relative to the ground's centre. */
LANE_FUNCTION vmask meets_ground(Box ground, vfloat3 from, Vec3 direction)
{
    Vec3 half = box_half_size(ground);
    vfloat distance = from.y * (float)(-1 / direction.y);
    return v_greater(distance, 0.0f) &
           v_less(v_abs(v_fma(distance, (float)direction.x, from.x)), (float)half.x) &
           v_less(v_abs(v_fma(distance, (float)direction.z, from.z)), (float)half.z);
}

Hidden look_up_sky_views(const EyeSkyViews *placed, const Cells *cells)
{
    const SkyViews *views = placed->source;
    vfloat3 over_ground =
        v3_transform_point(&placed->to_ground, v3_step(cells->position, cells->normal, 0.1f * cells->size));
    Hidden sum = {0};
    for (int i = cells->phase; i < SKY_DIRECTIONS; i += PHASES) {
        vfloat3 direction = v3_splat(placed->directions[i]);
        vfloat cosine = v3_dot(direction, cells->normal);
        vmask facing = cells->present & v_greater(cosine, 0.0f);
        vmask open = facing & v_not(meets_ground(views->ground, over_ground, views->directions[i]));
        for (int n = 0; n < views->class_count && v_any(open); n++)
            open &= v_not(is_covered(&views->views[n][i], &placed->to_texels[n][i], cells, open));
        /* Each direction stands for 4 pi / their number, and the integral is over pi. */
        sum = add_hidden(sum, (Hidden){v_splat(1.0f), direction},
                         v_select(facing & v_not(open), cosine * (4.0f / DIRECTIONS_PER_PHASE), 0.0f));
    }
    return sum;
}

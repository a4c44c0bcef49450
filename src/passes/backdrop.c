#include "passes/backdrop.h"

#include "base/jobs.h"
#include "shading/glass.h"

/* Lookups reach texels by offsets of 32 bits. */
static const size_t MOST_TEXELS = ((size_t)1 << 32) / (4 * sizeof(float));

/* Where its refracted rays may come out. */
static Rect pixels_behind(const Instance *instance, const View *camera)
{
    double thickness = greatest_thickness(instance);
    Vec3 margin = {thickness, thickness, thickness};
    return view_rect_of_box(
        camera, (Box){vec3_sub(instance->bounds.low, margin), vec3_add(instance->bounds.high, margin)});
}

static double widest_blur_px(const Material *material, const View *camera)
{
    double roughness = material->maps[MAP_GLOSSINESS].texture ? 1 : material->roughness;
    return roughness * roughness * blur_of_roughest(material) * camera->height;
}

bool plan_backdrop(Arena *arena, const Bins *layered, Rect region, Backdrop *backdrop)
{
    const View *camera = &layered->view;
    *backdrop = (Backdrop){0};
    Rect area = {0};
    double blur_px = 0;
    bool wanted = false;
    for (uint32_t i = 0; i < layered->drawn_count; i++) {
        const Instance *instance = &layered->instances[layered->drawn[i]];
        Rect rect =
            material_is_glass(instance->material) ? view_rect_of_box(camera, instance->bounds) : (Rect){0};
        if (rect_is_empty(rect))
            continue;
        wanted |= rects_overlap(rect, region);
        rect = pixels_behind(instance, camera);
        area = rect_is_empty(area) ? rect : rect_union(area, rect);
        blur_px = real_max(blur_px, widest_blur_px(instance->material, camera));
    }
    if (!wanted)
        return true;
    int margin = 2 + (int)(2 * blur_px);
    area = backdrop->area =
        rect_intersection(rect_grown(area, margin), (Rect){0, 0, camera->width, camera->height});
    size_t count = 0;
    for (int level = 0; level < BACKDROP_LEVELS && (level == 0 || 1 << (level - 1) < blur_px); level++) {
        backdrop->widths[level] = ((area.x1 - area.x0 - 1) >> level) + 1;
        backdrop->heights[level] = ((area.y1 - area.y0 - 1) >> level) + 1;
        backdrop->starts[level] = (int32_t)count;
        count += (size_t)backdrop->widths[level] * (size_t)backdrop->heights[level];
        backdrop->level_count++;
    }
    if (count > MOST_TEXELS)
        return fail(arena->context, "glass may fill at most %zu million pixels: lower output.size",
                    MOST_TEXELS * 3 / 4 / 1000000);
    /* In coarse steps, so that as the glass moves the next frame's fits in the same memory. */
    size_t step = (size_t)camera->width * (size_t)camera->height / 4 + 1;
    backdrop->texels = arena_allocate(arena, groups_of(step, count) * step, 4 * sizeof(float));
    return backdrop->texels != NULL;
}

Image backdrop_image(const Backdrop *backdrop)
{
    return (Image){backdrop->widths[0], backdrop->heights[0], 4, OMBRA_F32, backdrop->texels};
}

typedef float Rgba __attribute__((vector_size(4 * sizeof(float)), may_alias));

typedef struct LevelJob {
    const Backdrop *backdrop;
    int level;
} LevelJob;

static Rgba *row_of(const Backdrop *backdrop, int level, int y)
{
    size_t row = (size_t)int_clamp(y, 0, backdrop->heights[level] - 1);
    return (Rgba *)backdrop->texels + backdrop->starts[level] + row * (size_t)backdrop->widths[level];
}

static void premultiply_row(void *data, size_t y, int worker)
{
    (void)worker;
    const Backdrop *backdrop = data;
    Rgba *row = row_of(backdrop, 0, (int)y);
    for (int x = 0; x < backdrop->widths[0]; x++)
        if (row[x][3] < 1)
            row[x] *= (Rgba){row[x][3], row[x][3], row[x][3], 1};
}

static inline Rgba binomial(Rgba a, Rgba b, Rgba c, Rgba d)
{
    return (a + d) + 3.0f * (b + c);
}

static inline Rgba column_sum(const Rgba *const rows[4], int x)
{
    return binomial(rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
}

/* The filter (1, 3, 3, 1) / 8 each way. Level after level it tends to a Gaussian (Burt 1981). */
static void halve_row(void *data, size_t y, int worker)
{
    (void)worker;
    const LevelJob *job = data;
    const Rgba *rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = row_of(job->backdrop, job->level - 1, 2 * (int)y - 1 + i);
    Rgba *out = row_of(job->backdrop, job->level, (int)y), a = column_sum(rows, 0), b = a;
    int last = job->backdrop->widths[job->level - 1] - 1;
    for (int x = 0; x < job->backdrop->widths[job->level]; x++) {
        Rgba c = column_sum(rows, int_min(2 * x + 1, last)), d = column_sum(rows, int_min(2 * x + 2, last));
        out[x] = binomial(a, b, c, d) * (1.0f / 64);
        a = c;
        b = d;
    }
}

bool blur_backdrop(Context *context, Backdrop *backdrop, bool opaque)
{
    bool ok = opaque || parallel_for(context, (size_t)backdrop->heights[0], premultiply_row, backdrop);
    for (int level = 1; ok && level < backdrop->level_count; level++)
        ok = parallel_for(context, (size_t)backdrop->heights[level], halve_row, &(LevelJob){backdrop, level});
    return ok;
}

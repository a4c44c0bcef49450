/* The rasterizer against the rule itself, tried on every sample of every triangle in 64-bit integers. */
#include "raster/rasterize.h"
#include "support/test.h"

enum { WIDTH = 203, HEIGHT = 141 };

typedef void Check(const Mesh *mesh, const View *view, int sample_count, bool against_rule);
DECLARE_VARIANTS(Check, check_coverage);

static void count_fragments(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    (void)instance;
    for (int i = 0; i < fragments->count; i++)
        ((int *)target->user)[fragments->index[i]]++;
}

/* The flat view maps (x, y) to the pixel (x, -y). */
static bool rule_covers(const Mesh *mesh, size_t triangle, int64_t x, int64_t y)
{
    int64_t px[3], py[3];
    for (size_t i = 0; i < 3; i++) {
        Float3 p = mesh->positions[mesh->indices[3 * triangle + i]];
        px[i] = (int64_t)(p.x * SUBPIXELS);
        py[i] = (int64_t)(-p.y * SUBPIXELS);
    }
    int64_t area = (px[1] - px[0]) * (py[2] - py[0]) - (px[2] - px[0]) * (py[1] - py[0]),
            sign = area > 0 ? 1 : -1;
    for (int i = 0, j = 1; i < 3; i++, j = (j + 1) % 3) {
        int64_t dx = sign * (px[j] - px[i]), dy = sign * (py[j] - py[i]),
                side = dx * (y - py[i]) - dy * (x - px[i]);
        bool top_or_left = dy < 0 || (dy == 0 && dx > 0);
        if (area == 0 || side < 0 || (side == 0 && !top_or_left))
            return false;
    }
    return true;
}

/* The mesh is a sheet that fills the view, so each sample is covered just once, by a triangle that the rule
 * agrees with. */
void VARIANT(check_coverage)(const Mesh *mesh, const View *view, int sample_count, bool against_rule)
{
    Arena *arena = test_arena();
    Material material = material_default();
    Instance instance = {
        .mesh = mesh, .material = &material, .to_world = affine_identity(), .bounds = mesh->bounds};
    Bins bins = {*view, &instance, &(uint32_t){0}, 1, SIDES_BOTH, .tile_size = TILE_SIZE};
    CHECK(bins_fill(arena, &(Bins *){&bins}, 1));
    Buffer scratch = {.context = test_context()};
    for (int tile = 0; tile < bins.columns * bins.rows; tile++) {
        size_t size = (size_t)sample_count * TILE_PIXELS;
        int *counts = ARENA_NEW(arena, int, size);
        RasterTarget counting = {&bins, tile, sample_count, .collect = count_fragments, .user = counts};
        RasterTarget drawing = {&bins, tile, sample_count, .depth = ARENA_RAW(arena, int32_t, size),
                                .ids = ARENA_RAW(arena, int32_t, size)};
        clear_tile(&drawing);
        CHECK(rasterize_tile(&counting, &scratch) && rasterize_tile(&drawing, &scratch));
        Rect r = bins_tile_rect(&bins, tile);
        for (int at = 0; at < sample_count * TILE_PIXELS; at++) {
            int x = r.x0 + TILE_X(at), y = r.y0 + TILE_Y(at);
            SamplePlace place = sample_place(sample_count, TILE_SAMPLE(at));
            if (x >= r.x1 || y >= r.y1)
                continue;
            CHECK_EQUAL(counts[at], 1);
            CHECK(drawing.ids[at] != NO_SURFACE);
            CHECK(!against_rule || rule_covers(mesh, (size_t)ID_TRIANGLE(drawing.ids[at]),
                                               x * SUBPIXELS + place.x, y * SUBPIXELS + place.y));
        }
    }
    buffer_free(&scratch);
}

#ifdef OMBRA_VARIANT_baseline

/* A grid of cells, each `cell` wide, with its vertices shaken and then put on multiples of `grain`. */
static Mesh random_sheet(double cell, double grain)
{
    uint32_t columns = (uint32_t)(WIDTH / cell) + 4, rows = (uint32_t)(HEIGHT / cell) + 4;
    Mesh mesh = {.vertex_count = columns * rows};
    mesh.positions = mesh_array(test_arena(), mesh.vertex_count, sizeof(Float3));
    uint32_t *out = mesh.indices = mesh_array(test_arena(), 6 * (size_t)mesh.vertex_count, sizeof(uint32_t));
    for (uint32_t i = 0; i < mesh.vertex_count; i++) {
        uint32_t column = i % columns, row = i / columns;
        double x = (column - 1.0 + 0.4 * test_random()) * cell, y = (row - 1.0 + 0.4 * test_random()) * cell;
        mesh.positions[i] =
            to_float3((Vec3){floor(x / grain) * grain, -floor(y / grain) * grain, -1 - test_random()});
        if (column == columns - 1 || row == rows - 1)
            continue;
        uint32_t quad[4] = {i, i + 1, i + columns + 1, i + columns};
        int turn = test_random() < 0.5, flip = test_random() < 0.5;
        for (int corner = 0; corner < 6; corner++)
            *out++ = quad[(turn + corner / 3 * 2 + (flip ? 2 - corner % 3 : corner % 3)) % 4];
        mesh.triangle_count += 2;
    }
    CHECK(mesh_prepare(test_arena(), &mesh));
    return mesh;
}

static void check_everywhere(const Mesh *mesh, const View *view, bool against_rule)
{
    for (ombra_isa isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++)
        for (int samples = 1; samples <= MAX_SAMPLES && ombra_isa_supported(isa); samples += MAX_SAMPLES - 1)
            PICK_VARIANT(isa, check_coverage)(mesh, view, samples, against_rule);
}

static View flat_view(void)
{
    return (View){affine_identity(), .scale = 1,       .near = 0.5,         .far = 3,
                  .width = WIDTH,    .height = HEIGHT, .orthographic = true};
}

TEST(each_sample_is_covered_once_and_by_the_top_left_rule)
{
    static const double cells[] = {1.5, 4, 9, 40, 300, 2500};
    View view = flat_view();
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        /* On eighths of a pixel, many edges run right through samples. */
        Mesh fine = random_sheet(cells[i], 1.0 / SUBPIXELS), coarse = random_sheet(cells[i], 1.0 / 8);
        check_everywhere(&fine, &view, true);
        check_everywhere(&coarse, &view, true);
    }
}

TEST(clipping_to_the_guard_band_opens_no_cracks)
{
    Mesh mesh = random_sheet(60, 1.0 / 8);
    for (int i = 0; i < 8; i++) {
        View view = flat_view();
        view.scale = 200 << i; /* around one vertex */
        view.to_world.origin = (Vec3){mesh.positions[16].x, mesh.positions[16].y, 0};
        view.centre_x = test_random() * WIDTH;
        view.centre_y = test_random() * HEIGHT;
        check_everywhere(&mesh, &view, false);
    }
}

TEST(clipping_to_the_near_plane_opens_no_cracks)
{
    for (int i = 0; i < 8; i++) { /* just above the sheet, which reaches behind the eye */
        Mesh mesh = random_sheet(10 + 10 * i, 1.0 / 8);
        for (uint32_t v = 0; v < mesh.vertex_count; v++)
            mesh.positions[v].z = 0;
        CHECK(mesh_refit(test_arena(), &mesh));
        Vec3 forward = {cos(i), sin(i), -0.6};
        View view = {affine_look((Vec3){100, -70, 2}, forward, (Vec3){0, 0, 1}),
                     .scale = 200,
                     .centre_x = WIDTH / 2.0,
                     .centre_y = HEIGHT / 2.0,
                     .near = 0.01,
                     .width = WIDTH,
                     .height = HEIGHT};
        check_everywhere(&mesh, &view, false);
    }
}

#endif

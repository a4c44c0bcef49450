/* The library as a program that embeds it sees it: through ombra.h alone. */
#include <pthread.h>
#include <string.h>

#include "support/render.h"

enum { WIDTH = 200, HEIGHT = 130, BYTES = WIDTH * HEIGHT * 3 };

static const char EVERYTHING[] = "tests/fuzz/seeds/scene/everything.json";

/* An unlit square from arrays, which fills the right half of the view. */
static ombra_scene *create_half_wall(ombra_context *context)
{
    static const float POSITIONS[] = {0, -9, 0, 9, -9, 0, 9, 9, 0, 0, 9, 0};
    static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3};
    const ombra_mesh_desc mesh = {
        .vertex_count = 4, .triangle_count = 2, .positions = POSITIONS, .indices = INDICES};
    ombra_scene *scene =
        ombra_scene_create(context, &(ombra_scene_desc){.width = WIDTH, .height = HEIGHT}, NULL);
    CHECK(scene && ombra_scene_add_mesh(scene, "square", &mesh, NULL));
    CHECK(ombra_scene_set(scene, "camera=" SCENE({"position" : [ 0, 0, 2 ], "target" : [ 0, 0, 0 ]}), NULL));
    CHECK(ombra_scene_set(scene, "materials.m=" SCENE({"unlit" : true, "base_color" : "#c86f4a"}), NULL));
    CHECK(ombra_scene_set(scene, "objects.wall=" SCENE({"file" : "square", "material" : "m"}), NULL));
    CHECK(ombra_scene_set(scene, "output.background=#000020", NULL));
    return scene;
}

TEST(arrays_render_into_the_callers_buffer_and_nowhere_else)
{
    ombra_scene *scene = create_half_wall(test_context());
    uint8_t guarded[3][7 * 3 * 4];
    memset(guarded, 0x55, sizeof guarded);
    ombra_image image = {7, 3, 4, OMBRA_U8, guarded[1]};
    CHECK(ombra_render(scene, &(ombra_frame_desc){.region = {WIDTH / 2 - 3, 5, 7, 3}}, &image, NULL, NULL));
    CHECK(image.pixels == guarded[1]);
    CHECK_COLOR(color_at(&image, 2, 0), 0, 0, 0x20, 0);
    CHECK_COLOR(color_at(&image, 3, 2), 0xc8, 0x6f, 0x4a, 0);
    CHECK_EQUAL(channel_at(&image, 6, 2, 3), 255);
    for (size_t i = 0; i < sizeof guarded[0]; i++)
        CHECK(guarded[0][i] == 0x55 && guarded[2][i] == 0x55);

    ombra_error error;
    CHECK(!ombra_render(scene, NULL, &image, NULL, &error) && error.status == OMBRA_ERROR);
    CHECK(!ombra_render(scene, &(ombra_frame_desc){.region = {0, 0, 7, 3}, .linear = true}, &image, NULL,
                        NULL));
    ombra_scene_destroy(scene);
}

static ombra_scene *load_small(ombra_context *context, const char *const *settings, size_t count)
{
    ombra_error error;
    const ombra_scene_desc desc = {
        .settings = settings, .setting_count = count, .width = WIDTH, .height = HEIGHT};
    ombra_scene *scene = ombra_scene_load(context, EVERYTHING, &desc, &error);
    if (!scene)
        FAIL("%s", error.message);
    return scene;
}

static ombra_image render_copy(ombra_scene *scene)
{
    ombra_image image = {WIDTH, HEIGHT, 3, OMBRA_U8, ARENA_RAW(test_arena(), uint8_t, BYTES)};
    CHECK(ombra_render(scene, NULL, &image, NULL, NULL));
    return image;
}

/* Nothing that a frame keeps for the next may outlive what it was made from. */
TEST(a_change_between_frames_gives_what_a_fresh_load_gives)
{
    static const char *const CHANGES[] = {"objects.pane.position=[-1, 1, 2]",
                                          "lights.sun.direction=[1, -1, 0]",
                                          "sky.zenith=#ff0000",
                                          "materials.veil.opacity=1",
                                          "objects.pane.shape=sphere",
                                          "shadows.filter=vsm",
                                          "camera.fov=30",
                                          "materials.skin.subsurface.radius=0.3",
                                          "sky.mobility=stationary",
                                          "lights.lamp=null"};
    ombra_scene *scene = load_small(test_context(), NULL, 0);
    ombra_image before = render_copy(scene);
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        CHECK(ombra_scene_set(scene, CHANGES[i], NULL));
        ombra_scene *fresh = load_small(test_context(), CHANGES, i + 1);
        ombra_image after = render_copy(scene), wanted = render_copy(fresh);
        if (!same_image(&after, &wanted) || same_image(&after, &before))
            FAIL("after %s the picture is %s", CHANGES[i],
                 same_image(&after, &wanted) ? "the same" : "stale");
        before = after;
        ombra_scene_destroy(fresh);
    }
    ombra_scene_destroy(scene);
}

typedef struct Progress {
    int calls, cancel_at;
    double fraction;
} Progress;

static bool follow_progress(void *user, double fraction)
{
    Progress *progress = user;
    CHECK(fraction >= progress->fraction && fraction <= 1);
    progress->fraction = fraction;
    return ++progress->calls != progress->cancel_at;
}

TEST(progress_rises_to_one_and_can_cancel_at_any_point)
{
    Progress progress = {0};
    ombra_context *context = ombra_context_create(
        &(ombra_context_desc){.threads = 3, .progress = follow_progress, .user = &progress}, NULL);
    ombra_scene *scene = load_small(context, NULL, 0);
    ombra_image wanted = render_copy(scene);
    CHECK(progress.calls >= 2);
    CHECK_EQUAL(progress.fraction, 1);
    for (int call = progress.calls; call > 0; call /= 2) {
        progress = (Progress){.cancel_at = call};
        ombra_error error;
        CHECK(!ombra_render(scene, NULL, &(ombra_image){0}, NULL, &error) && error.status == OMBRA_CANCELLED);
        progress = (Progress){0};
        ombra_image again = render_copy(scene);
        CHECK(same_image(&again, &wanted));
    }
    ombra_scene_destroy(scene);
    ombra_context_destroy(context);
}

typedef struct Errand {
    const char *path;
    int threads;
    const char *output;
    bool done;
} Errand;

/* Writes the goldens of a model, its picture and its bounds, and checks them, in a context of its own. */
static void *run_errand(void *argument)
{
    Errand *errand = argument;
    ombra_context *context = ombra_context_create(&(ombra_context_desc){.threads = errand->threads}, NULL);
    const ombra_check_desc check = {.source = OMBRA_CHECK_MODELS,
                                    .inputs = errand->path,
                                    .golden = errand->output,
                                    .takes.scene = {.width = 70, .height = 40},
                                    .compare.flip = true,
                                    .update = true,
                                    .allow_warnings = true};
    ombra_check_summary first, second;
    errand->done = ombra_check(context, &check, &first, NULL) && first.cases[OMBRA_UPDATED] == 2 &&
                   ombra_check(context, &check, &second, NULL) && second.cases[OMBRA_PASSED] == 2;
    ombra_context_destroy(context);
    return NULL;
}

TEST(contexts_in_different_threads_are_independent)
{
    Errand errands[4];
    pthread_t threads[COUNT_OF(errands)];
    for (int i = 0; i < 4; i++) {
        errands[i] = (Errand){i == 3 ? "no-such.glb" : "tests/fuzz/seeds/gltf/rigged.glb", i + 1,
                              test_path((char[]){(char)('a' + i), 0}), false};
        CHECK(pthread_create(&threads[i], NULL, run_errand, &errands[i]) == 0);
    }
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(threads[i], NULL) == 0 && errands[i].done == (i < 3));
    CHECK(test_shell("diff -r a b && diff -r a c").status == 0);
}

static void *render_on_this_thread(void *isa)
{
    ombra_context *context =
        ombra_context_create(&(ombra_context_desc){.threads = 1, .isa = *(ombra_isa *)isa}, NULL);
    static const char *const SETTINGS[] = {
        "shadows.filter=pcss", "materials.veil.base_color_map=tests/fuzz/seeds/png/rgba.png",
        "objects.model.file=tests/fuzz/seeds/gltf/rigged.glb", "lights.lamp.shadow_technique=volume"};
    ombra_scene *scene = load_small(context, SETTINGS, COUNT_OF(SETTINGS));
    CHECK(
        ombra_render(scene, &(ombra_frame_desc){.region = {84, 50, 32, 32}}, &(ombra_image){0}, NULL, NULL));
    ombra_scene_destroy(scene);
    ombra_context_destroy(context);
    return NULL;
}

#ifdef __SANITIZE_THREAD__
enum { STACK_BYTES = 2 << 20 }; /* it keeps nearly 1 MB of its own there */
#else
enum { STACK_BYTES = 1 << 20 };
#endif

TEST(the_stack_that_the_header_asks_for_is_enough)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    CHECK(pthread_attr_setguardsize(&attributes, 1 << 20) == 0); /* no frame can step over it */
    for (ombra_isa isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++) {
        pthread_t thread;
        if (ombra_isa_supported(isa))
            CHECK(pthread_create(&thread, &attributes, render_on_this_thread, &isa) == 0 &&
                  pthread_join(thread, NULL) == 0);
    }
    pthread_attr_destroy(&attributes);
}

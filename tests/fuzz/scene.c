/* The input is a scene file, and after a zero byte, a change to it. */
#include <stdlib.h>
#include <string.h>

#include "api/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What the renderer takes on trust. */
static bool is_sound(const Pose *pose)
{
    const Camera *camera = &pose->camera;
    bool sound = fabs(affine_determinant(&camera->to_world) - 1) < 1e-6 && camera->near > 0 &&
                 camera->fov > 0 && isfinite(vec3_length(camera->to_world.origin)) &&
                 pose->sky.occlusion_radius > 0;
    for (const Light *light = pose->lights; light < pose->lights + pose->light_count; light++)
        sound &= fabs(vec3_length(light->direction) - 1) < 1e-6 && light->inner_angle <= light->outer_angle;
    for (const Instance *instance = pose->instances; instance < pose->instances + pose->instance_count;
         instance++)
        sound &= instance->material && isfinite(vec3_length(box_half_size(instance->bounds))) &&
                 pose->objects[instance->object].group < pose->object_count;
    return sound;
}

static void check_scene(ombra_scene *scene)
{
    Arena arena = {.context = scene->context};
    Pose pose;
    for (int step = 0; step < 3; step++)
        if (scene_pose(scene->scene, step * 0.5, &arena, &pose) && !is_sound(&pose))
            abort();
    context_finish(scene->context, NULL);
    arena_free(&arena);
    ombra_scene_info info;
    ombra_bytes text;
    if (ombra_scene_describe(scene, &info, NULL) && ombra_scene_to_json(scene, &text, NULL))
        ombra_bytes_free(scene->context, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Context *context =
        ombra_context_create(&(ombra_context_desc){.threads = 1, .max_memory = 64 << 20}, NULL);
    char *text = calloc(size + 2, 1);
    if (!context || !text)
        abort();
    memcpy(text, data, size);
    ombra_scene *scene = ombra_scene_parse(context, text, "no-such-folder/input.json", NULL, NULL);
    if (scene) {
        size_t count;
        const ombra_shot *shots = ombra_scene_shots(scene, &count);
        check_scene(scene);
        if (count > 0 && ombra_scene_select_shot(scene, &shots[count - 1], NULL))
            check_scene(scene);
        if (ombra_scene_set(scene, text + strlen(text) + 1, NULL))
            check_scene(scene);
    }
    ombra_scene_destroy(scene);
    ombra_context_destroy(context);
    free(text);
    return 0;
}

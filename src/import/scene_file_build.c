#include "import/scene_file_build.h"

#include <stdlib.h>
#include <string.h>

#include "import/studio.h"

Pick pick_start(const char *wanted, bool by_index)
{
    return (Pick){.nearest = {.wanted = wanted}, .by_index = by_index};
}

void pick_offer(Pick *pick, uint32_t index, const char *name)
{
    if (pick->found || !name)
        return;
    pick->found = !pick->by_index && strcmp(name, pick->nearest.wanted) == 0;
    pick->index = index;
    nearest_consider(&pick->nearest, name);
}

bool pick_finish(Pick *pick, Build *build, const SettingNode *node, const char *kind, uint32_t count)
{
    const char *wanted = pick->nearest.wanted;
    if (pick->found)
        return true;
    if (!wanted[0] || wanted[strspn(wanted, "0123456789")] || count == 0)
        return node_fail_unknown(build->context, node, kind, &pick->nearest);
    unsigned long long index = strtoull(wanted, NULL, 10);
    pick->index = (uint32_t)index;
    return index < count || node_fail(build->context, node, "there is no %s %.20s; the last index is %u",
                                      kind, wanted, count - 1);
}

/* Fills in the record of a top-level section: the defaults, and then what is given. */
static bool read_section(Build *build, const char *name, void *record, const Track **tracks)
{
    return settings_initialize(&build->arena, setting_member(&SCENE_SETTINGS, name), record) &&
           node_read(&build->arena, node_member(build->tree.root, name), record, tracks);
}

static const SettingNode *given(const Build *build, const char *section, const char *name)
{
    return node_member(node_member(build->tree.root, section), name);
}

static bool build_frame_settings(Build *build)
{
    Scene *scene = &build->scene;
    Pose *start = &scene->start;
    if (!read_section(build, "output", &start->output, &scene->output_tracks) ||
        !read_section(build, "exposure", &start->exposure, &scene->exposure_tracks) ||
        !read_section(build, "shadows", &start->shadows, &scene->shadow_tracks))
        return false;
    const SettingNode *background = given(build, "output", "background");
    start->output.background = !background || node_is(background, "sky") ? BACKGROUND_SKY
                               : node_is(background, "transparent")      ? BACKGROUND_TRANSPARENT
                                                                         : BACKGROUND_COLOR;
    start->exposure.automatic = node_is(given(build, "exposure", "value"), "auto");
    if (start->shadows.min_resolution <= start->shadows.max_resolution)
        return true;
    const SettingNode *least = given(build, "shadows", "min_resolution");
    return node_fail(build->context, least ? least : given(build, "shadows", "max_resolution"),
                     "min_resolution (%d) is above max_resolution (%d)", start->shadows.min_resolution,
                     start->shadows.max_resolution);
}

static bool has_sky(const Build *build)
{
    return given(build, "sky", "color") || given(build, "sky", "zenith") || given(build, "sky", "ground") ||
           given(build, "sky", "image");
}

static bool build_sky(Build *build)
{
    Scene *scene = &build->scene;
    Sky *sky = &scene->sky.sky;
    sky->occlusion_radius = scene->typical_size / 10;
    if (!read_section(build, "sky", &scene->sky, &scene->sky_tracks))
        return false;
    sky->present = has_sky(build);
    scene->uniform_sky = given(build, "sky", "color") != NULL;
    const SettingNode *image = given(build, "sky", "image");
    sky->image = image ? assets_sky(build->assets, &build->arena, image) : NULL;
    return !image || sky->image;
}

/* OBJECT or OBJECT/CAMERA. Both names may hold slashes, so the longest object's name wins. */
static const SettingNode *find_camera_object(Build *build, const SettingNode *from, const char *text)
{
    const SettingNode *object = NULL;
    Nearest nearest = {.wanted = arena_print(&build->arena, "%.*s", (int)strcspn(text, "/"), text)};
    if (!nearest.wanted)
        return NULL;
    for (const SettingNode *node = node_first(node_member(build->tree.root, "objects")); node;
         node = node->next) {
        size_t length = strlen(node->name);
        if (strncmp(text, node->name, length) == 0 && (!text[length] || text[length] == '/') &&
            (!object || strnlen(object->name, length) < length))
            object = node;
        nearest_consider(&nearest, node->name);
    }
    if (!object)
        node_fail_unknown(build->context, from, "object", &nearest);
    return object;
}

static bool find_file_camera(Build *build, const SettingNode *from)
{
    const char *text = node_name(&build->arena, from);
    const SettingNode *object = text ? find_camera_object(build, from, text) : NULL;
    if (!object)
        return false;
    const char *slash = text + strlen(object->name);
    const ModelPose *content = &build->scene.objects[object->index].model->rest;
    if (content->camera_count == 0)
        return node_fail(build->context, from, "the object \"%s\" has no cameras", object->name);
    Pick pick = *slash ? pick_start(slash + 1, false) : pick_start("0", true);
    for (uint32_t i = 0; i < content->camera_count; i++) {
        pick_offer(&pick, i, content->cameras[i].name);
        pick_offer(&pick, i, content->cameras[i].node_name);
    }
    bool ok = pick_finish(&pick, build, from, "camera", content->camera_count);
    build->scene.camera.object = object->index;
    build->scene.camera.index = pick.index;
    return ok;
}

static bool build_camera(Build *build)
{
    Scene *scene = &build->scene;
    SceneCamera *camera = &scene->camera;
    const SettingNode *from = given(build, "camera", "from"), *position = given(build, "camera", "position");
    *camera = (SceneCamera){.has_position = position != NULL,
                            .has_target = given(build, "camera", "target") != NULL,
                            .has_up = given(build, "camera", "up") != NULL,
                            .orthographic = given(build, "camera", "ortho_height") != NULL,
                            .object = NO_OBJECT};
    if (!read_section(build, "camera", &camera->settings, &camera->tracks))
        return false;
    camera->has_lens = camera->settings.ortho_height > 0 || given(build, "camera", "fov");
    if (from)
        return find_file_camera(build, from);
    if (position && camera->has_target)
        return camera->tracks ||
               vec3_length(vec3_sub(camera->settings.target, camera->settings.position)) > 0 ||
               node_fail(build->context, position,
                         "it is the same as the target, so the view has no direction");
    scene->has_outline = true;
    if (build->known_outline)
        scene->outline = *build->known_outline;
    return build->known_outline || scene_outline(scene, build->context, &scene->outline);
}

static bool has_lights(const Build *build)
{
    for (uint32_t i = 0; i < build->scene.start.object_count; i++)
        if (build->scene.objects[i].settings.lights && build->scene.objects[i].model->rest.light_count)
            return true;
    return node_first(node_member(build->tree.root, "lights")) != NULL;
}

static bool light_a_dark_scene(Build *build)
{
    if (has_sky(build) || has_lights(build))
        return true;
    const Affine *view = &build->scene.start.camera.to_world;
    double azimuth = atan2_degrees(-view->x.z, view->x.x),
           elevation = 90 - acos_degrees(real_clamp(view->z.y, -1, 1));
    return studio_add_lighting(&build->tree, azimuth, elevation, 1);
}

bool build_scene(Build *build)
{
    Scene *scene = &build->scene;
    if (!build_frame_settings(build) || !build_objects(build) || !build_materials(build) ||
        !build_motion(build) || !scene_place_objects(scene, &build->arena, build->instances) ||
        !pose_typical_size(&scene->start, build->context, &scene->typical_size) || !build_camera(build))
        return false;
    scene->start.camera = scene_start_camera(scene);
    return light_a_dark_scene(build) && build_lights(build) && build_sky(build) &&
           context_alive(build->context);
}

#include "import/studio.h"

#define SUN_LUX 2.4

static const char *copy_text(Arena *arena, const char *text)
{
    return text ? arena_print(arena, "%s", text) : NULL;
}

bool studio_options_given(const ombra_studio_desc *options)
{
    return options->azimuth || options->elevation || options->zoom != 0 || options->up || options->ortho ||
           options->ground || options->edges || options->turntable || options->animation || options->camera;
}

bool studio_start(Studio *studio, Arena *arena, const char *path, const ombra_studio_desc *options)
{
    Context *context = arena->context;
    *studio = (Studio){.path = copy_text(arena, path),
                       .options = *options,
                       .azimuth = options->azimuth ? *options->azimuth : 30,
                       .elevation = options->elevation ? *options->elevation : 20,
                       .bounds = {{-1, -1, -1}, {1, 1, 1}},
                       .brightness = 1};
    studio->options.azimuth = studio->options.elevation = NULL;
    studio->options.animation = copy_text(arena, options->animation);
    studio->options.camera = copy_text(arena, options->camera);
    if (options->turntable < 0)
        return fail(context, "turntable: %d is not a number of frames", options->turntable);
    if (options->camera && (options->azimuth || options->elevation || options->zoom != 0 || options->ortho ||
                            options->turntable))
        return fail(
            context,
            "the file's own camera cannot be combined with azimuth, elevation, zoom, ortho or turntable");
    return context_alive(context);
}

static bool set_text(SettingTree *tree, const char *path, const char *text)
{
    return text && tree_set(tree, path, (Json){.type = JSON_STRING, .string = text});
}

static bool set_number(SettingTree *tree, const char *path, double number)
{
    return tree_set(tree, path, (Json){.type = JSON_NUMBER, .number = number});
}

static bool set_vector(SettingTree *tree, const char *path, Vec3 vector)
{
    const Json numbers[] = {{.type = JSON_NUMBER, .number = vector.x},
                            {.type = JSON_NUMBER, .number = vector.y},
                            {.type = JSON_NUMBER, .number = vector.z}};
    Json *items = arena_copy(tree->arena, numbers, sizeof numbers);
    return items && tree_set(tree, path, (Json){.type = JSON_ARRAY, .count = 3, .items = items});
}

/* To keep the printed scene readable. */
static double three_decimals(double x)
{
    return floor(x * 1000 + 0.5) / 1000;
}

/* The sun stands above the camera's left shoulder, so the side in view is lit and its shadows show. */
bool studio_add_lighting(SettingTree *tree, double azimuth, double elevation, double brightness)
{
    double around = azimuth - 25, above = 47 + elevation * (elevation > 0 ? 0.15 : 1.25);
    Vec3 direction = {three_decimals(-sin_degrees(around) * cos_degrees(above)),
                      three_decimals(-sin_degrees(above)),
                      three_decimals(-cos_degrees(around) * cos_degrees(above))};
    return set_vector(tree, "sky.zenith", vec3_scale((Vec3){0.66, 0.68, 0.73}, brightness)) &&
           set_vector(tree, "sky.ground", vec3_scale((Vec3){0.1, 0.1, 0.1}, brightness)) &&
           set_text(tree, "lights.sun.type", "directional") &&
           set_vector(tree, "lights.sun.direction", direction) &&
           set_vector(tree, "lights.sun.color", (Vec3){1, 0.96, 0.9}) &&
           set_number(tree, "lights.sun.intensity", SUN_LUX * brightness);
}

static bool add_model(const Studio *studio, SettingTree *tree)
{
    const ombra_studio_desc *options = &studio->options;
    return set_text(tree, "objects.model.file", studio->path) &&
           set_text(tree, "objects.model.mobility", "movable") &&
           (!options->up || set_text(tree, "objects.model.up", options->up == OMBRA_UP_Z ? "z" : "y")) &&
           (!options->animation || set_text(tree, "objects.model.animation", options->animation)) &&
           (!options->edges || tree_assign(tree, "objects.model.materials.*.edges=true"));
}

static bool add_camera(const Studio *studio, SettingTree *tree, double azimuth)
{
    const ombra_studio_desc *options = &studio->options;
    if (options->camera)
        return set_text(tree, "camera.from", arena_print(tree->arena, "model/%s", options->camera));
    return set_number(tree, "camera.azimuth", azimuth) &&
           set_number(tree, "camera.elevation", studio->elevation) &&
           (options->zoom == 0 || set_number(tree, "camera.zoom", options->zoom)) &&
           tree_assign(tree, options->ortho ? "camera.ortho_height=auto" : "camera.fov=30");
}

/* Wide enough for the shadow of a sun 30 degrees up, and just low enough not to cut a flat base. */
static bool add_ground(const Studio *studio, SettingTree *tree)
{
    Vec3 centre = box_centre(studio->bounds), half = box_half_size(studio->bounds);
    double reach = 1.5 * real_max(half.x, half.z) + 3.5 * half.y;
    centre.y = studio->bounds.low.y - vec3_length(half) / 2000;
    if (!tree_assign(tree, "materials.ground.shadow_catcher=true"))
        return false;
    node_member(tree->root, "materials")->first->made_by_path = false; /* no warning if another replaces it */
    return tree_assign(
               tree,
               "objects.ground={\"shape\": \"plane\", \"material\": \"ground\", \"cast_shadows\": false}") &&
           set_number(tree, "objects.ground.size", real_clamp(2 * reach, SETTING_TINY, SETTING_HUGE)) &&
           set_vector(tree, "objects.ground.position", centre);
}

bool studio_add(const Studio *studio, SettingTree *tree)
{
    int frames = studio->options.turntable;
    double azimuth = studio->azimuth + (frames ? 360.0 * (studio->frame % frames) / frames : 0);
    return add_camera(studio, tree, azimuth) && add_model(studio, tree) &&
           (!studio->options.ground || add_ground(studio, tree)) &&
           studio_add_lighting(tree, azimuth, studio->elevation, studio->brightness) &&
           (studio->brightness == 1 || set_number(tree, "exposure.value", 1 / studio->brightness));
}

/* The illuminance that the file's lights give at the middle of the model, from no nearer than its surface. */
static double own_illuminance(const Scene *scene, Box bounds)
{
    double sum = 0, radius = vec3_length(box_half_size(bounds));
    for (uint32_t i = 0; i < scene->start.light_count; i++) {
        const Light *light = &scene->start.lights[i];
        double distance = real_max(vec3_length(vec3_sub(light->position, box_centre(bounds))), radius);
        double lux = light->intensity * real_max(light->color.x, real_max(light->color.y, light->color.z));
        if (light->type != LIGHT_DIRECTIONAL)
            lux = light->radius > 0 && light->radius < distance - radius ? 0 : lux / (distance * distance);
        sum += scene->lights[i].object == NO_OBJECT ? 0 : lux;
    }
    return sum;
}

bool studio_measure(Studio *studio, const Scene *scene, Context *context)
{
    Outline outline = scene->outline;
    if (!studio->options.ground && scene->start.light_count < 2)
        return true;
    if (!scene->has_outline && !scene_outline(scene, context, &outline))
        return false;
    studio->bounds = outline.bounds;
    /* Exporters write thousands of candelas. The exposure comes down, and the studio's light goes up, by the
     * power of two that leaves the file's lights no stronger than the sun. */
    double excess = real_min(own_illuminance(scene, outline.bounds) / SUN_LUX, 0x1p28);
    while (studio->brightness < excess)
        studio->brightness *= 2;
    return true;
}

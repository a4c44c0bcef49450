/* Posing: a scene and a time give a Pose. Only what is animated is worked out again. */
#include "scene/scene.h"

#include <string.h>

#include "base/jobs.h"

enum { OBJECTS_PER_JOB = 256, INSTANCES_PER_JOB = 4096, OUTLINE_STEPS = 12 };

/* Kernels square lengths in floats. */
#define FARTHEST 1e15

/* The objects from rank `first` on, being placed. */
typedef struct Posing {
    const Scene *scene;
    double time;
    Arena *arena;
    uint32_t first, count;
    size_t per_job;
    PlacedObject *placed;
    Instance *instances;
} Posing;

static const PlacedObject *placed_object(const Posing *posing, uint32_t object)
{
    uint32_t rank = posing->scene->objects[object].rank;
    return rank >= posing->first ? &posing->placed[rank - posing->first] : &posing->scene->placed[rank];
}

static const SceneObject *posed_object(const Posing *posing, size_t index)
{
    return &posing->scene->objects[posing->scene->order[posing->first + index]];
}

/* T Rz Ry Rx S */
static Affine local_transform(const ObjectSettings *object)
{
    Vec3 turn = object->rotation, scale = object->scale;
    if (turn.x == 0 && turn.y == 0 && turn.z == 0)
        return (Affine){{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}, object->position};
    Vec3 s = {sin_degrees(turn.x), sin_degrees(turn.y), sin_degrees(turn.z)};
    Vec3 c = {cos_degrees(turn.x), cos_degrees(turn.y), cos_degrees(turn.z)};
    Vec3 x = {c.y * c.z, c.y * s.z, -s.y};
    Vec3 y = {s.x * s.y * c.z - c.x * s.z, s.x * s.y * s.z + c.x * c.z, s.x * c.y};
    Vec3 z = {c.x * s.y * c.z + s.x * s.z, c.x * s.y * s.z - s.x * c.z, c.x * c.y};
    return (Affine){vec3_scale(x, scale.x), vec3_scale(y, scale.y), vec3_scale(z, scale.z), object->position};
}

/* A shape is stretched to its size, and a file is stood upright. */
static Affine model_to_object(const SceneObject *object, const ObjectSettings *now)
{
    if (object->form_height > 0) {
        double stretch = now->shape == SHAPE_PLANE ? now->size.x : now->size.y / object->form_height;
        return (Affine){{now->size.x, 0, 0}, {0, stretch, 0}, {0, 0, now->size.z}, {0, 0, 0}};
    }
    return object->z_up ? (Affine){{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}} : affine_identity();
}

static double clip_time(const Clip *clip, const ObjectSettings *now, double scene_time)
{
    double time = now->offset + now->speed * scene_time;
    if (!now->loop || !(clip->duration > 0))
        return time;
    time = fmod(time, clip->duration);
    return time < 0 ? time + clip->duration : time;
}

/* Leaves each PlacedObject relative to its parent. */
static void animate_objects(void *data, size_t job, int worker)
{
    (void)worker;
    const Posing *posing = data;
    for (size_t i = job * posing->per_job; i < size_min((job + 1) * posing->per_job, posing->count); i++) {
        const SceneObject *object = posed_object(posing, i);
        ObjectSettings now = object->settings;
        tracks_apply(object->tracks, posing->time, &now);
        PlacedObject *placed = &posing->placed[i];
        *placed = (PlacedObject){local_transform(&now), model_to_object(object, &now), object->model->rest};
        if (object->clip &&
            !model_pose(object->model, object->clip, clip_time(object->clip, &now, posing->time),
                        posing->arena, &placed->content))
            return;
    }
}

static bool is_within_reach(Box box)
{
    return fabs(box.low.x) + fabs(box.low.y) + fabs(box.low.z) + fabs(box.high.x) + fabs(box.high.y) +
               fabs(box.high.z) <
           FARTHEST;
}

static void place_instances(void *data, size_t job, int worker)
{
    (void)worker;
    const Posing *posing = data;
    for (size_t i = job * posing->per_job; i < size_min((job + 1) * posing->per_job, posing->count); i++) {
        const Object *object = &posed_object(posing, i)->settings.object;
        PlacedObject *placed = &posing->placed[i];
        placed->model_to_world = affine_compose(&placed->to_world, &placed->model_to_world);
        for (uint32_t part = 0; part < object->instance_count; part++) {
            Instance *instance = &posing->instances[object->first_instance + part];
            instance->mesh = placed->content.parts[part].mesh;
            instance->to_world =
                affine_compose(&placed->model_to_world, &placed->content.parts[part].to_model);
            instance->bounds = affine_box(&instance->to_world, instance->mesh->bounds);
            if (!is_within_reach(instance->bounds))
                record_failure(
                    posing->arena->context, OMBRA_ERROR,
                    "objects.%s: at time %g it reaches too far from the origin (the limit is about %g)",
                    object->name, posing->time, FARTHEST / 6);
        }
    }
}

static bool place_objects(Posing *posing)
{
    Context *context = posing->arena->context;
    posing->count = posing->scene->start.object_count - posing->first;
    posing->per_job = OBJECTS_PER_JOB;
    for (uint32_t i = 0; i < posing->count && posing->count < 8 * OBJECTS_PER_JOB; i++)
        if (posed_object(posing, i)->clip)
            posing->per_job = 1;
    size_t jobs = groups_of(posing->per_job, posing->count);
    posing->placed = ARENA_RAW(posing->arena, PlacedObject, posing->count);
    if (!posing->placed || !parallel_for(context, jobs, animate_objects, posing))
        return false;
    for (uint32_t i = 0; i < posing->count; i++) {
        uint32_t parent = posed_object(posing, i)->parent;
        if (parent != NO_OBJECT)
            posing->placed[i].to_world =
                affine_compose(&placed_object(posing, parent)->to_world, &posing->placed[i].to_world);
    }
    return parallel_for(context, jobs, place_instances, posing);
}

/* Grows `bounds` around the objects with ranks in [first, end). */
static Box grow_bounds(Box bounds, const Scene *scene, const Instance *instances, uint32_t first,
                       uint32_t end)
{
    for (uint32_t rank = first; rank < end; rank++) {
        const Object *object = &scene->start.objects[scene->order[rank]];
        for (uint32_t i = 0; i < object->instance_count; i++)
            bounds = box_union(bounds, instances[object->first_instance + i].bounds);
    }
    return bounds;
}

bool scene_place_objects(Scene *scene, Arena *arena, Instance *instances)
{
    Posing posing = {.scene = scene, .arena = arena, .instances = instances};
    if (!place_objects(&posing))
        return false;
    scene->placed = posing.placed;
    scene->still_bounds = grow_bounds(box_empty(), scene, instances, 0, scene->still_count);
    scene->start.instances = instances;
    scene->start.bounds =
        grow_bounds(scene->still_bounds, scene, instances, scene->still_count, posing.count);
    return true;
}

static void copy_instances(void *data, size_t job, int worker)
{
    (void)worker;
    const Posing *posing = data;
    const Pose *start = &posing->scene->start;
    size_t first = job * INSTANCES_PER_JOB;
    memcpy(posing->instances + first, start->instances + first,
           size_min(INSTANCES_PER_JOB, start->instance_count - first) * sizeof(Instance));
}

static bool animate_materials(const Posing *posing)
{
    const Scene *scene = posing->scene;
    Material *materials = ARENA_RAW(posing->arena, Material, scene->animated_material_count);
    if (!materials)
        return false;
    for (size_t i = 0; i < scene->animated_material_count; i++) {
        materials[i] = *scene->animated_materials[i].settings;
        tracks_apply(scene->animated_materials[i].tracks, posing->time, &materials[i]);
    }
    for (size_t i = 0; i < scene->repaint_count; i++)
        posing->instances[scene->repaints[i].instance].material = &materials[scene->repaints[i].material];
    return true;
}

static bool pose_instances(Posing *posing, Pose *pose)
{
    const Scene *scene = posing->scene;
    if (scene->still_count == pose->object_count && scene->repaint_count == 0)
        return true;
    pose->instances = posing->instances = ARENA_RAW(posing->arena, Instance, pose->instance_count);
    if (!posing->instances ||
        !parallel_for(posing->arena->context, groups_of(INSTANCES_PER_JOB, pose->instance_count),
                      copy_instances, posing) ||
        !place_objects(posing) || !animate_materials(posing))
        return false;
    pose->bounds =
        grow_bounds(scene->still_bounds, scene, pose->instances, scene->still_count, pose->object_count);
    return true;
}

static Light pose_light(const Posing *posing, const SceneLight *source)
{
    Light light = source->settings;
    tracks_apply(source->tracks, posing->time, &light);
    if (source->object != NO_OBJECT) {
        const PlacedObject *owner = placed_object(posing, source->object);
        const Light *own = &owner->content.lights[source->index];
        if (source->follows_position)
            light.position = affine_point(&owner->model_to_world, own->position);
        if (source->follows_direction)
            light.direction = affine_vector(&owner->model_to_world, own->direction);
    }
    /* Keys may pass through values that would be refused as constants. */
    light.direction = vec3_length(light.direction) > 0 ? vec3_normalize(light.direction) : (Vec3){0, -1, 0};
    light.inner_angle = real_min(light.inner_angle, light.outer_angle);
    return light;
}

static bool pose_lights(const Posing *posing, Pose *pose)
{
    const Scene *scene = posing->scene;
    if (!scene->lights_change)
        return true;
    Light *lights = ARENA_RAW(posing->arena, Light, pose->light_count);
    for (uint32_t i = 0; lights && i < pose->light_count; i++)
        lights[i] = scene->lights[i].changes ? pose_light(posing, &scene->lights[i]) : pose->lights[i];
    pose->lights = lights;
    return lights != NULL;
}

static Affine look_along(Vec3 position, Vec3 forward, Vec3 up)
{
    return affine_look(position, vec3_length(forward) > 0 ? forward : (Vec3){0, 0, -1}, up);
}

/* The object may scale and shear its file's camera; the view stays orthonormal. */
static Camera camera_in_file(const Posing *posing, Camera lens)
{
    const SceneCamera *source = &posing->scene->camera;
    const PlacedObject *owner = placed_object(posing, source->object);
    const Camera *own = &owner->content.cameras[source->index].camera;
    Affine frame = affine_compose(&owner->model_to_world, &own->to_world);
    lens.to_world = look_along(frame.origin, vec3_scale(frame.z, -1), frame.y);
    if (!source->has_lens) {
        lens.fov = own->fov > 0 ? own->fov : lens.fov;
        lens.ortho_height = own->ortho_height * vec3_length(frame.y);
    }
    if (lens.near == 0)
        lens.near = own->near * vec3_length(frame.z);
    return lens;
}

static Camera pose_camera(const Posing *posing)
{
    const Scene *scene = posing->scene;
    const SceneCamera *source = &scene->camera;
    CameraSettings now = source->settings;
    tracks_apply(source->tracks, posing->time, &now);
    Camera camera = {.fov = now.fov, .ortho_height = now.ortho_height, .near = now.near};
    double usual_near = scene->typical_size / 1000;
    if (source->object != NO_OBJECT) {
        camera = camera_in_file(posing, camera);
    } else if (source->has_position) {
        Vec3 forward =
            vec3_sub(source->has_target ? now.target : box_centre(scene->outline.bounds), now.position);
        double distance = real_max(vec3_length(forward), SETTING_TINY);
        camera.to_world = look_along(now.position, forward, now.up);
        usual_near = real_min(usual_near, distance / 100);
        if (source->orthographic && camera.ortho_height == 0)
            camera.ortho_height = 2 * distance * tan_degrees(now.fov / 2);
    } else {
        Orbit orbit = {now.azimuth, now.elevation, now.zoom,
                       (double)scene->start.output.width / scene->start.output.height, source->orthographic};
        outline_frame(&scene->outline, &orbit, source->has_target ? &now.target : NULL, &camera);
        if (source->has_up)
            camera.to_world = affine_look(camera.to_world.origin, vec3_scale(camera.to_world.z, -1), now.up);
    }
    camera.near = camera.near > 0 ? camera.near : usual_near;
    return camera;
}

Camera scene_start_camera(const Scene *scene)
{
    return pose_camera(&(Posing){.scene = scene, .first = UINT32_MAX});
}

Light scene_start_light(const Scene *scene, const SceneLight *light)
{
    return pose_light(&(Posing){.scene = scene, .first = UINT32_MAX}, light);
}

static Sky pose_sky(const Scene *scene, double time)
{
    SkySettings now = scene->sky;
    tracks_apply(scene->sky_tracks, time, &now);
    if (scene->uniform_sky)
        now.sky.zenith = now.sky.ground = now.color;
    return now.sky;
}

bool scene_pose(const Scene *scene, double time, Arena *arena, Pose *pose)
{
    if (!(fabs(time) <= SETTING_HUGE))
        return fail(arena->context, "time: %g is not a number from %g to %g", time, -SETTING_HUGE,
                    SETTING_HUGE);
    Posing posing = {.scene = scene, .time = time, .arena = arena, .first = scene->still_count};
    *pose = scene->start;
    pose->time = time;
    tracks_apply(scene->output_tracks, time, &pose->output);
    tracks_apply(scene->exposure_tracks, time, &pose->exposure);
    tracks_apply(scene->shadow_tracks, time, &pose->shadows);
    pose->sky = pose_sky(scene, time);
    if (!pose_instances(&posing, pose) || !pose_lights(&posing, pose))
        return false;
    pose->camera = pose_camera(&posing);
    return true;
}

uint64_t scene_revision(const Scene *scene)
{
    return scene->revision;
}

/* By this time every object has come to rest, or has been once through its clip. */
static double motion_duration(const Scene *scene)
{
    double duration = 0;
    for (uint32_t rank = scene->still_count; rank < scene->start.object_count; rank++) {
        const SceneObject *object = &scene->objects[scene->order[rank]];
        for (const Track *track = object->tracks; track; track = track->next)
            duration = real_max(duration, track->keys[track->key_count - 1].time);
        if (object->clip && object->settings.speed != 0)
            duration = real_max(duration, object->clip->duration / fabs(object->settings.speed));
    }
    return real_min(duration, SETTING_HUGE);
}

bool scene_outline(const Scene *scene, Context *context, Outline *outline)
{
    double duration = motion_duration(scene);
    Arena scratch = {.context = context};
    *outline = (Outline){.bounds = box_empty()};
    bool ok = true;
    for (int pass = 0; pass < 2; pass++) { /* the radii are measured from the middle of the bounds */
        for (int step = 0; ok && step <= (duration > 0 ? OUTLINE_STEPS : 0); step++) {
            /* The last step stops just short of where a looping clip starts again. */
            Posing posing = {.scene = scene,
                             .time = duration * 0.9999 * step / OUTLINE_STEPS,
                             .arena = &scratch,
                             .first = scene->still_count};
            Pose pose = scene->start;
            ok = step == 0 || pose_instances(&posing, &pose);
            if (ok && pass == 0)
                outline->bounds = box_union(outline->bounds, pose_tight_bounds(&pose));
            if (ok && pass == 1)
                outline_add(outline, &pose);
            arena_reset(&scratch);
        }
    }
    arena_free(&scratch);
    outline_finish(outline);
    return ok && context_alive(context);
}

#include "scene/settings.h"

/* A setting's type, and where its record holds it. */
#define SWITCH(Record, field) SETTING_SWITCH, offsetof(Record, field), 1
#define CHOICE(Record, field) SETTING_CHOICE, offsetof(Record, field), 1
#define INTEGERS(Record, field, count) SETTING_INTEGER, offsetof(Record, field), count
#define FLOATS(Record, field, count) SETTING_FLOAT, offsetof(Record, field), count
#define DOUBLES(Record, field, count) SETTING_DOUBLE, offsetof(Record, field), count
#define COLOR(Record, field) SETTING_COLOR, offsetof(Record, field), 3, FROM_ZERO
#define TINT(Record, field) SETTING_COLOR, offsetof(Record, field), 3, RANGE(0, 1)

#define RANGE(least, most) .low = (least), .high = (most)
#define ANY RANGE(-SETTING_HUGE, SETTING_HUGE)
#define FROM_ZERO RANGE(0, SETTING_HUGE)
#define POSITIVE RANGE(SETTING_TINY, SETTING_HUGE)

static const Setting OUTPUT[] = {
    {"size", INTEGERS(Output, width, 2), RANGE(1, OMBRA_MAX_SIDE), .initial = "[1280, 720]",
     .meaning = "Width and height in pixels."},
    {"antialias", CHOICE(Output, antialias), .words = "edges none full",
     .meaning = "`edges` takes more samples where an edge crosses the pixel; `full` shades them everywhere."},
    {"tonemap", CHOICE(Output, tonemap), .words = "neutral aces none",
     .meaning = "The tone curve. `neutral` is Khronos PBR Neutral."},
    {"background", COLOR(Output, background_color), .words = "sky transparent", .otherwise = "`sky`",
     .meaning = "What shows where there is no surface. A colour bypasses exposure and the tone curve."},
    {0}};

static const Setting CAMERA[] = {
    {"position", DOUBLES(CameraSettings, position, 3), ANY, .otherwise = "frames the scene",
     .excludes = "azimuth elevation zoom", .meaning = "Where the camera is."},
    {"target", DOUBLES(CameraSettings, target, 3), ANY, .otherwise = "the scene's centre",
     .meaning = "The point in the middle of the image."},
    {"up", DOUBLES(CameraSettings, up, 3), ANY, .initial = "[0, 1, 0]",
     .meaning = "The direction that is up in the image."},
    {"fov", DOUBLES(CameraSettings, fov, 1), RANGE(0.001, 179), .initial = "45", .excludes = "ortho_height",
     .meaning = "The vertical field of view, in degrees."},
    {"ortho_height", DOUBLES(CameraSettings, ortho_height, 1), POSITIVE, .words = "auto",
     .meaning = "Makes the view orthographic, and this many metres high. `auto` frames the scene."},
    {"near", DOUBLES(CameraSettings, near, 1), POSITIVE, .otherwise = "from the scene's scale",
     .meaning = "The distance to the near plane. There is no far plane."},
    {"from", SETTING_NAME, .excludes = "position target up azimuth elevation zoom",
     .meaning = "Looks through a camera in an object's file: `OBJECT`, or `OBJECT/CAMERA` with a camera's or "
                "node's name or an index."},
    {"azimuth", DOUBLES(CameraSettings, azimuth, 1), ANY, .initial = "30",
     .meaning = "Without a `position`: where the camera stands, in degrees from +Z towards +X."},
    {"elevation", DOUBLES(CameraSettings, elevation, 1), RANGE(-90, 90), .initial = "20",
     .meaning = "Without a `position`: degrees above the horizon."},
    {"zoom", DOUBLES(CameraSettings, zoom, 1), RANGE(0.001, 1000), .initial = "1",
     .meaning = "Without a `position`: how much larger the scene looks than when it is framed."},
    {0}};

static const Setting EXPOSURE[] = {
    {"value", FLOATS(Exposure, value, 1), POSITIVE, .words = "auto", .initial = "1",
     .meaning = "Multiplies the light before the tone curve."},
    {"pre_exposure", FLOATS(Exposure, pre_exposure, 1), POSITIVE, .otherwise = "the value",
     .meaning = "The factor P that scene colour is stored with. It changes the image only through the bug."},
    {"double_pre_exposure_bug", SWITCH(Exposure, double_pre_exposure_bug), .initial = "false",
     .meaning = "Restores Unreal Engine 4's bug, which washes skin out under a movable sky when P < 1."},
    {0}};

static const Setting SKY[] = {
    {"color", COLOR(SkySettings, color), .excludes = "zenith ground image",
     .meaning = "The radiance of a uniform sky."},
    {"zenith", COLOR(SkySettings, sky.zenith), .initial = "[0, 0, 0]", .excludes = "image",
     .meaning = "A gradient's radiance straight up."},
    {"ground", COLOR(SkySettings, sky.ground), .initial = "[0, 0, 0]", .excludes = "image",
     .meaning = "A gradient's radiance straight down."},
    {"image", SETTING_FILE, .meaning = "An equirectangular image."},
    {"intensity", FLOATS(SkySettings, sky.intensity, 1), FROM_ZERO, .initial = "1",
     .meaning = "Multiplies the radiance."},
    {"rotation", DOUBLES(SkySettings, sky.rotation, 1), ANY, .initial = "0", .meaning = "Degrees about +Y."},
    {"mobility", CHOICE(SkySettings, sky.mobility), .words = "movable stationary",
     .meaning = "A `stationary` sky is added in the base pass, and only static objects occlude it."},
    {"ambient_occlusion", SWITCH(SkySettings, sky.ambient_occlusion), .initial = "true",
     .meaning = "Whether nearby surfaces hide the sky."},
    {"occlusion_radius", DOUBLES(SkySettings, sky.occlusion_radius, 1), POSITIVE,
     .otherwise = "a tenth of a typical object", .meaning = "How far a surface hides the sky, in metres."},
    {"occlusion_tint", COLOR(SkySettings, sky.occlusion_tint), .initial = "[0, 0, 0]",
     .meaning = "The light that takes the place of a movable sky where it is hidden."},
    {"min_occlusion", FLOATS(SkySettings, sky.min_occlusion, 1), RANGE(0, 1), .initial = "0",
     .meaning = "The share of the sky that is never hidden."},
    {0}};

static const Setting SHADOWS[] = {
    {"per_object", SWITCH(ShadowSettings, per_object), .initial = "true",
     .meaning = "Off, there are no per-object shadows of any kind, modulated ones included."},
    {"min_resolution", INTEGERS(ShadowSettings, min_resolution, 1), RANGE(0, OMBRA_MAX_SIDE), .initial = "32",
     .meaning = "The smallest per-object map. A shadow that asks for no more has faded out."},
    {"fade_resolution", INTEGERS(ShadowSettings, fade_resolution, 1), RANGE(0, OMBRA_MAX_SIDE),
     .initial = "64", .meaning = "A per-object shadow that asks for less begins to fade."},
    {"fade_exponent", DOUBLES(ShadowSettings, fade_exponent, 1), RANGE(0.0001, 1000), .initial = "0.25",
     .meaning = "The shape of the fade curve; 1 is linear."},
    {"max_resolution", INTEGERS(ShadowSettings, max_resolution, 1), RANGE(1, OMBRA_MAX_SIDE),
     .initial = "2048", .meaning = "The largest per-object map."},
    {"texels_per_pixel", DOUBLES(ShadowSettings, texels_per_pixel, 1), FROM_ZERO, .initial = "1.27324",
     .meaning = "The texels that a per-object shadow asks for, for each pixel of its caster's radius."},
    {"filter", CHOICE(ShadowSettings, filter), .words = "pcf hard vsm pcss",
     .meaning = "How shadow maps are filtered."},
    {0}};

static const Setting SUBSURFACE[] = {
    {"radius", FLOATS(Material, subsurface.radius, 1), FROM_ZERO, .initial = "0.012",
     .meaning = "How far light scatters each way, in metres."},
    {"color", TINT(Material, subsurface.color), .initial = "[0.48, 0.41, 0.28]",
     .meaning = "The share of each channel that scatters."},
    {"falloff", COLOR(Material, subsurface.falloff), .initial = "[1, 0.37, 0.3]",
     .meaning = "How wide each channel spreads."},
    {0}};

static const Setting MATERIAL[] = {
    {"base_color", COLOR(Material, base_color), .initial = "[0.8, 0.8, 0.8]",
     .meaning = "A dielectric's diffuse colour, or a metal's reflectance."},
    {"metallic", FLOATS(Material, metallic, 1), RANGE(0, 1), .initial = "0",
     .meaning = "0 is a dielectric, and 1 a metal."},
    {"roughness", FLOATS(Material, roughness, 1), RANGE(0, 1), .initial = "0.5", .meaning = "0 is a mirror."},
    {"specular", FLOATS(Material, specular, 1), RANGE(0, 1), .initial = "1",
     .meaning = "Weights a dielectric's reflection; 0 is pure Lambert."},
    {"emissive", COLOR(Material, emissive), .initial = "[0, 0, 0]",
     .meaning = "The radiance that it gives off. This lights nothing else."},
    {"opacity", FLOATS(Material, opacity, 1), RANGE(0, 1), .initial = "1",
     .meaning = "Multiplies the alpha of `base_color_map`."},
    {"alpha_mode", CHOICE(Material, alpha_mode), .words = "opaque mask blend",
     .otherwise = "`blend` if opacity < 1, else `opaque`",
     .meaning = "Whether opacity is ignored, cuts holes, or blends."},
    {"alpha_cutoff", FLOATS(Material, alpha_cutoff, 1), RANGE(0, 1), .initial = "0.5",
     .meaning = "A mask has holes where opacity is below this."},
    {"double_sided", SWITCH(Material, double_sided), .initial = "false",
     .meaning = "Whether back faces are drawn."},
    {"unlit", SWITCH(Material, unlit), .initial = "false",
     .meaning = "Shows the base colour as it is, past exposure and the tone curve."},
    {"base_color_map", SETTING_FILE, .words = "none",
     .meaning = "An sRGB image. With it `base_color` defaults to 1."},
    {"emissive_map", SETTING_FILE, .words = "none",
     .meaning = "An sRGB image. With it `emissive` defaults to 1."},
    {"normal_map", SETTING_FILE, .words = "none", .meaning = "Tangent-space normals, with +Y up the image."},
    {"metallic_roughness_map", SETTING_FILE, .words = "none",
     .meaning = "Metallic in blue and roughness in green, linear. With it both default to 1."},
    {"occlusion_map", SETTING_FILE, .words = "none",
     .meaning = "The sky's visibility in red or grey, linear."},
    {"specular_map", SETTING_FILE, .words = "none",
     .meaning = "Multiplies `specular` by its red or grey, linear."},
    {"uv_scale", FLOATS(Material, uv_scale, 2), ANY, .flags = ONE_FOR_ALL, .initial = "[1, 1]",
     .meaning = "Multiplies texture coordinates."},
    {"uv_offset", FLOATS(Material, uv_offset, 2), ANY, .initial = "[0, 0]",
     .meaning = "Is added to them after that."},
    {"ior", FLOATS(Material, ior, 1), RANGE(1, 100), .initial = "1.5",
     .meaning = "A dielectric's index of refraction."},
    {"specular_color", COLOR(Material, specular_color), .initial = "[1, 1, 1]",
     .meaning = "Tints a dielectric's head-on reflection."},
    {"clearcoat", FLOATS(Material, clearcoat, 1), RANGE(0, 1), .initial = "0",
     .meaning = "The strength of a clear layer on top."},
    {"clearcoat_roughness", FLOATS(Material, clearcoat_roughness, 1), RANGE(0, 1), .initial = "0",
     .meaning = "The roughness of that layer."},
    {"sheen_color", TINT(Material, sheen_color), .initial = "[0, 0, 0]",
     .meaning = "The colour of cloth's glow at grazing angles."},
    {"sheen_roughness", FLOATS(Material, sheen_roughness, 1), RANGE(0, 1), .initial = "0",
     .meaning = "The roughness of that glow."},
    {"transmission", FLOATS(Material, transmission, 1), RANGE(0, 1), .initial = "0",
     .meaning = "The share of diffuse light that passes through, as in glass."},
    {"thickness", FLOATS(Material, thickness, 1), FROM_ZERO, .initial = "0",
     .meaning = "How far transmitted light travels inside, in the mesh's units; 0 is a thin wall."},
    {"attenuation_color", TINT(Material, attenuation_color), .initial = "[1, 1, 1]",
     .meaning = "What white light turns into after `attenuation_distance`."},
    {"attenuation_distance", FLOATS(Material, attenuation_distance, 1), FROM_ZERO, .initial = "0",
     .meaning = "In metres; 0 absorbs nothing."},
    {"edges", SWITCH(Material, edges), .initial = "false", .meaning = "Draws the triangles' edges."},
    {"shadow_catcher", SWITCH(Material, shadow_catcher), .initial = "false",
     .meaning = "Shows the background, darkened by the shadows that fall on it. Framing ignores it."},
    {"subsurface", SETTING_SECTION, .members = SUBSURFACE,
     .meaning = "Scatters light under the surface, as skin does. `{}` turns it on."},
    {0}};

static const Setting ANIMATION[] = {
    {"clip", SETTING_NAME, .otherwise = "the first", .meaning = "The clip's name or index."},
    {"speed", DOUBLES(ObjectSettings, speed, 1), ANY, .initial = "1",
     .meaning = "The clip's time is `offset` + `speed` x the scene's."},
    {"offset", DOUBLES(ObjectSettings, offset, 1), ANY, .initial = "0",
     .meaning = "Seconds into the clip at time 0."},
    {"loop", SWITCH(ObjectSettings, loop), .initial = "true",
     .meaning = "Whether the clip repeats, or holds at its ends."},
    {0}};

static const Setting OBJECT[] = {
    {"file", SETTING_FILE, .excludes = "shape size segments",
     .meaning = "A glTF, GLB, OBJ, STL or PLY model."},
    {"shape", CHOICE(ObjectSettings, shape), .words = "plane box sphere cylinder capsule torus",
     .otherwise = "none",
     .meaning =
         "A shape about the origin. A plane lies in XZ and faces +Y; the axis of the round ones is Y."},
    {"size", DOUBLES(ObjectSettings, size, 3), POSITIVE, .flags = ONE_FOR_ALL | TWO_FOR_XZ, .initial = "1",
     .meaning = "A shape's full extents. Two numbers are a plane's."},
    {"segments", INTEGERS(ObjectSettings, segments, 1), RANGE(4, 2048),
     .otherwise = "64; 32 past 2,000 objects; 16 past 20,000",
     .meaning = "The facets around a round shape, rounded up to a multiple of 4."},
    {"up", SETTING_TEXT, .words = "y z", .otherwise = "`z` for STL, else `y`",
     .meaning = "The file's axis that points up."},
    {"position", DOUBLES(ObjectSettings, position, 3), ANY, .initial = "[0, 0, 0]",
     .meaning = "In the parent's space, or the world's."},
    {"rotation", DOUBLES(ObjectSettings, rotation, 3), ANY, .initial = "[0, 0, 0]",
     .meaning = "Degrees about X, then Y, then Z."},
    {"scale", DOUBLES(ObjectSettings, scale, 3), ANY, .flags = ONE_FOR_ALL, .initial = "1",
     .meaning = "Comes before the rotation. Unlike `size`, it also scales the children."},
    {"parent", SETTING_NAME, .meaning = "The object that it moves with."},
    {"material", SETTING_NAME, .meaning = "One of the scene's materials. It replaces all of a file's."},
    {"materials", SETTING_NAMED, .members = MATERIAL,
     .meaning =
         "Changes only the given settings of the file's materials, each picked by name, index or `*`."},
    {"variant", SETTING_NAME, .meaning = "One of the file's material variants, by name or index."},
    {"animation", SETTING_SECTION, .flags = SHORTHAND, .members = ANIMATION, .otherwise = "the rest pose",
     .meaning = "Plays one of the file's clips. A name or an index alone stands for `clip`."},
    {"lights", SWITCH(ObjectSettings, lights), .initial = "true",
     .meaning = "Whether the file's lights become `lights.OBJECT/LIGHT`."},
    {"mobility", SETTING_TEXT, .words = "static movable",
     .otherwise = "`movable` if it is animated or its parent is movable, else `static`",
     .meaning = "Decides which kind of shadow it casts. A static object cannot be animated."},
    {"cast_shadows", SWITCH(ObjectSettings, object.cast_shadows), .initial = "true",
     .meaning = "Whether it casts any shadow."},
    {"inset_shadow", SWITCH(ObjectSettings, object.inset_shadow), .initial = "false",
     .meaning = "Leaves a directional light's cascades for a map of its own."},
    {"translucent_shadow", SWITCH(ObjectSettings, object.translucent_shadow), .initial = "true",
     .meaning = "Whether its blended surfaces get a Fourier opacity map."},
    {"shadow_parent", SETTING_NAME, .meaning = "The object whose per-object shadow it joins."},
    {"light_environment", SWITCH(ObjectSettings, object.light_environment), .initial = "false",
     .meaning = "Casts one modulated shadow in place of those from each static or movable light."},
    {0}};

static const Setting LIGHT[] = {
    {"type", CHOICE(Light, type), .words = "directional point spot", .meaning = "The kind of light."},
    {"color", COLOR(Light, color), .initial = "[1, 1, 1]", .meaning = "Multiplies the intensity."},
    {"intensity", FLOATS(Light, intensity, 1), FROM_ZERO, .initial = "1",
     .meaning = "Lux for a directional light, else candela."},
    {"direction", DOUBLES(Light, direction, 3), ANY, .initial = "[0, -1, 0]",
     .meaning = "The way the light travels."},
    {"position", DOUBLES(Light, position, 3), ANY, .initial = "[0, 0, 0]",
     .meaning = "Where a point or spot light is."},
    {"radius", DOUBLES(Light, radius, 1), POSITIVE, .otherwise = "unbounded",
     .meaning = "How far a point or spot light reaches. A modulate mode needs it."},
    {"inner_angle", DOUBLES(Light, inner_angle, 1), RANGE(0, 90), .initial = "0",
     .meaning = "Degrees from a spot's axis at which it begins to dim."},
    {"outer_angle", DOUBLES(Light, outer_angle, 1), RANGE(0.001, 90), .initial = "45",
     .meaning = "Degrees from a spot's axis at which it ends."},
    {"mobility", CHOICE(Light, mobility), .words = "movable stationary static",
     .meaning = "Movable casters get per-object shadows from a `stationary` or `static` light, which cannot "
                "be animated."},
    {"cast_shadows", SWITCH(Light, cast_shadows), .initial = "true",
     .meaning = "Whether it casts any shadow."},
    {"translucent_shadows", SWITCH(Light, translucent_shadows), .initial = "true",
     .meaning = "Whether blended objects cast shadows from it."},
    {"shadow_amount", FLOATS(Light, shadow_amount, 1), RANGE(0, 1), .initial = "1",
     .meaning = "The strength of its shadows."},
    {"shadow_resolution", INTEGERS(Light, shadow_resolution, 1), RANGE(1, OMBRA_MAX_SIDE), .initial = "2048",
     .meaning = "The side of its whole-scene maps, in texels."},
    {"cascades", INTEGERS(Light, cascades, 1), RANGE(1, MAX_CASCADES), .otherwise = "chosen from the view",
     .meaning = "A directional light's maps. 1 covers the scene's bounds."},
    {"source_size", DOUBLES(Light, source_size, 1), FROM_ZERO, .otherwise = "2 degrees, or 0.1 m",
     .meaning = "For `pcss`: degrees across for a directional light, else metres."},
    {"shadow_mode", CHOICE(Light, shadow_mode), .words = "normal modulate modulate_better",
     .meaning = "In a modulate mode, movable casters' shadows multiply the scene colour. `modulate_better` "
                "spares glowing surfaces and back faces."},
    {"shadow_technique", CHOICE(Light, shadow_technique), .words = "map volume",
     .meaning = "Shadow maps, or stencil shadow volumes."},
    {"mod_shadow_color", COLOR(Light, mod_shadow_color), .initial = "[0, 0, 0]",
     .meaning = "What a full modulated shadow multiplies by."},
    {"shadow_falloff_exponent", FLOATS(Light, shadow_falloff_exponent, 1), RANGE(0, 1000), .initial = "2",
     .meaning = "How a modulated shadow weakens towards `radius`; 1 is linear."},
    {"mod_shadow_fadeout_time", DOUBLES(Light, mod_shadow_fadeout_time, 1), RANGE(0, 3600), .initial = "0",
     .meaning = "The seconds in which a hidden caster's modulated shadow fades; 0 keeps it."},
    {"mod_shadow_fadeout_exponent", DOUBLES(Light, mod_shadow_fadeout_exponent, 1), RANGE(0.001, 1000),
     .initial = "3", .meaning = "The shape of that fade."},
    {0}};

static const Setting EXPECTATION[] = {
    {"pixel", INTEGERS(ExpectationSettings, pixel, 2), RANGE(0, OMBRA_MAX_SIDE - 1), .otherwise = "required",
     .meaning = "x and y, from the top left."},
    {"linear", DOUBLES(ExpectationSettings, linear, 3), ANY, .flags = CONSTANT | ONE_FOR_ALL,
     .otherwise = "required", .meaning = "Its colour: exposed, before the tone curve."},
    {"within", DOUBLES(ExpectationSettings, within, 1), FROM_ZERO, .flags = CONSTANT, .initial = "0.01",
     .meaning = "How far each channel may be from that."},
    {"why", SETTING_TEXT, .meaning = "How the value was worked out."},
    {0}};

static const Setting SHOT[] = {
    {"set", SETTING_CHANGES, .meaning = "What the shot changes, as for `--set`."},
    {"time", DOUBLES(ombra_shot, time, 1), ANY, .flags = CONSTANT, .initial = "0", .meaning = "In seconds."},
    {"expect", SETTING_LIST, .members = EXPECTATION, .meaning = "Pixels that `ombra check` tests."},
    {0}};

static const Setting SCENE[] = {
    {"$schema", SETTING_TEXT, .meaning = "For editors; it is not read."},
    {"version", SETTING_INTEGER, .count = 1, RANGE(1, 1), .otherwise = "`1`",
     .meaning = "The version of this format."},
    {"extends", SETTING_FILE, .meaning = "A scene file that this one changes."},
    {"output", SETTING_SECTION, .members = OUTPUT, .meaning = "The image."},
    {"camera", SETTING_SECTION, .members = CAMERA, .meaning = "The view."},
    {"exposure", SETTING_SECTION, .members = EXPOSURE, .meaning = "How light becomes brightness."},
    {"sky", SETTING_SECTION, .members = SKY,
     .meaning = "Light from all around. It is black without a `color`, a gradient or an `image`."},
    {"shadows", SETTING_SECTION, .members = SHADOWS, .meaning = "What all shadows share."},
    {"materials", SETTING_NAMED, .members = MATERIAL, .meaning = "glTF 2.0's metallic-roughness materials."},
    {"objects", SETTING_NAMED, .members = OBJECT,
     .meaning = "Shapes and models. One with neither can be a parent."},
    {"lights", SETTING_NAMED, .members = LIGHT, .meaning = "Lights, and their shadows."},
    {"shots", SETTING_NAMED, .members = SHOT,
     .meaning = "Variations of the scene, each an image of its own."},
    {"expect", SETTING_LIST, .members = EXPECTATION,
     .meaning =
         "For a scene without shots: pixels that `ombra check` tests. `extends` does not pass them on."},
    {0}};

const Setting SCENE_SETTINGS = {"", SETTING_SECTION, .members = SCENE, .meaning = "An ombra scene."};
const Setting EXPECTATION_SETTINGS = {"expect", SETTING_SECTION, .members = EXPECTATION};

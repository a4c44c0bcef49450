/* Scenes and their poses, for tests. JSON is written with ' for ". */
#pragma once

#include "api/scene.h"
#include "support/test.h"

#define CHECK_VECTOR(vector, wanted_x, wanted_y, wanted_z, within)                       \
    (CHECK_NEAR((vector).x, wanted_x, within), CHECK_NEAR((vector).y, wanted_y, within), \
     CHECK_NEAR((vector).z, wanted_z, within))

const char *with_quotes(const char *json);

/* Both replace the test's current scene. The text stands for scene.json in the scratch folder. */
ombra_scene *posed_parse(const char *json);
ombra_scene *posed_load(const char *name, const ombra_scene_desc *desc);

/* Changes the current scene, and poses it. */
void posed_set(const char *assignment);
Pose posed_at(double time);

/* The messages of a scene file that must not load, and of a change that must be refused. */
const char *posed_parse_error(const char *json);
const char *posed_load_error(const char *name, const ombra_scene_desc *desc);
const char *posed_set_error(const char *assignment);

/* Writes robot.gltf: the triangles (0, 0, 0) (1, 0, 0) (0, 1, 0) in "red" and, 2 along z, in "blue"; the
 * variant "swapped" for the first; the clip "slide", which takes the first and the point light "lamp" from x
 * = 0 to 4 in 2 s; and the camera "lens" on the node "eye" at (0, 0, 9). */
void posed_write_robot(void);

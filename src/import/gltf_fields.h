/* The members of glTF's objects, checked as they are read.
 *
 * A member that is absent or null, or whose object is NULL, gives the default. So does a wrong one, after
 * recording a failure: a reader takes all the members that it needs and then asks gltf_ok() once. */
#pragma once

#include "formats/json.h"
#include "math/vector.h"

typedef struct Gltf Gltf;

bool gltf_ok(const Gltf *gltf);

const Json *gltf_member(Gltf *gltf, const Json *object, const char *key, JsonType type);
const Json *gltf_extension(Gltf *gltf, const Json *object, const char *name);

/* Records a failure, and returns false, if the member is absent. */
bool gltf_require(Gltf *gltf, const Json *object, const char *key);

/* An array whose items all have one type. Never NULL: the default is empty. */
const Json *gltf_list(Gltf *gltf, const Json *object, const char *key, JsonType item_type);

bool gltf_flag(Gltf *gltf, const Json *object, const char *key);

/* Clamped to [low, high]. */
double gltf_number(Gltf *gltf, const Json *object, const char *key, double absent, double low, double high);

/* Exactly `count` numbers. False, with `numbers` as they were, if the member is absent. */
bool gltf_numbers(Gltf *gltf, const Json *object, const char *key, double *numbers, uint32_t count);

/* Red, green and blue, none negative. */
Float3 gltf_color(Gltf *gltf, const Json *object, const char *key, double absent);

/* A whole number from 0 to `most`. */
size_t gltf_whole(Gltf *gltf, const Json *object, const char *key, size_t absent, size_t most);

/* An index into a list of `count` items, or NO_INDEX. `what` names the list's items in a message. */
uint32_t gltf_index(Gltf *gltf, const Json *object, const char *key, uint32_t count);
uint32_t gltf_as_index(Gltf *gltf, const Json *number, const char *what, uint32_t count);

/* Which of `names`, which end with NULL, the member is. The default is the first. */
int gltf_choice(Gltf *gltf, const Json *object, const char *key, const char *const *names);

/* The object's name, or else "KIND_INDEX", in the model's arena. */
const char *gltf_name(Gltf *gltf, const Json *object, const char *kind, uint32_t index);

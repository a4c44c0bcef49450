#include "import/gltf_fields.h"

#include <string.h>

#include "import/gltf.h"

static const char *const TYPE_NAMES[] = {"null",     "true or false", "a number",
                                         "a string", "an array",      "an object"};

bool gltf_ok(const Gltf *gltf)
{
    return !gltf->context->failed;
}

const Json *gltf_member(Gltf *gltf, const Json *object, const char *key, JsonType type)
{
    const Json *member = json_member(object, key);
    if (!member || member->type == type)
        return member;
    if (member->type != JSON_NULL)
        json_record_failure(gltf->context, member, "%s must be %s", key, TYPE_NAMES[type]);
    return NULL;
}

const Json *gltf_extension(Gltf *gltf, const Json *object, const char *name)
{
    return gltf_member(gltf, json_member(object, "extensions"), name, JSON_OBJECT);
}

bool gltf_require(Gltf *gltf, const Json *object, const char *key)
{
    const Json *member = json_member(object, key);
    return (member && member->type != JSON_NULL) || json_fail(gltf->context, object, "%s is missing", key);
}

const Json *gltf_list(Gltf *gltf, const Json *object, const char *key, JsonType item_type)
{
    static const Json EMPTY = {.type = JSON_ARRAY};
    const Json *list = gltf_member(gltf, object, key, JSON_ARRAY);
    for (uint32_t i = 0; list && i < list->count; i++) {
        if (list->items[i].type != item_type) {
            json_record_failure(gltf->context, &list->items[i], "each item of %s must be %s", key,
                                TYPE_NAMES[item_type]);
            return &EMPTY;
        }
    }
    return list ? list : &EMPTY;
}

bool gltf_flag(Gltf *gltf, const Json *object, const char *key)
{
    const Json *member = gltf_member(gltf, object, key, JSON_BOOL);
    return member && member->boolean;
}

double gltf_number(Gltf *gltf, const Json *object, const char *key, double absent, double low, double high)
{
    const Json *member = gltf_member(gltf, object, key, JSON_NUMBER);
    return member ? real_clamp(member->number, low, high) : absent;
}

bool gltf_numbers(Gltf *gltf, const Json *object, const char *key, double *numbers, uint32_t count)
{
    const Json *list = gltf_list(gltf, object, key, JSON_NUMBER);
    if (list->count == 0)
        return false;
    if (list->count != count)
        return json_fail(gltf->context, list, "%s must have %u numbers, not %u", key, count, list->count);
    for (uint32_t i = 0; i < count; i++)
        if (fabs(list->items[i].number) > 1e30)
            return json_fail(gltf->context, &list->items[i], "%s holds a number beyond 1e30", key);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = list->items[i].number;
    return true;
}

Float3 gltf_color(Gltf *gltf, const Json *object, const char *key, double absent)
{
    double color[3] = {absent, absent, absent};
    gltf_numbers(gltf, object, key, color, 3);
    return to_float3(vec3_max((Vec3){color[0], color[1], color[2]}, (Vec3){0, 0, 0}));
}

size_t gltf_whole(Gltf *gltf, const Json *object, const char *key, size_t absent, size_t most)
{
    const Json *member = gltf_member(gltf, object, key, JSON_NUMBER);
    if (!member)
        return absent;
    if (member->number >= 0 && member->number <= (double)most && member->number == floor(member->number))
        return (size_t)member->number;
    json_record_failure(gltf->context, member, "%s must be a whole number from 0 to %zu", key, most);
    return absent;
}

uint32_t gltf_as_index(Gltf *gltf, const Json *number, const char *what, uint32_t count)
{
    if (number->number >= 0 && number->number < count && number->number == floor(number->number))
        return (uint32_t)number->number;
    json_record_failure(gltf->context, number, "%s %.10g is out of range: the file has %u", what,
                        number->number, count);
    return NO_INDEX;
}

uint32_t gltf_index(Gltf *gltf, const Json *object, const char *key, uint32_t count)
{
    const Json *member = gltf_member(gltf, object, key, JSON_NUMBER);
    return member ? gltf_as_index(gltf, member, key, count) : NO_INDEX;
}

int gltf_choice(Gltf *gltf, const Json *object, const char *key, const char *const *names)
{
    const Json *member = gltf_member(gltf, object, key, JSON_STRING);
    for (int i = 0; member && names[i]; i++)
        if (strcmp(member->string, names[i]) == 0)
            return i;
    if (member)
        json_record_failure(gltf->context, member, "unknown %s \"%.100s\"", key, member->string);
    return 0;
}

const char *gltf_name(Gltf *gltf, const Json *object, const char *kind, uint32_t index)
{
    const Json *name = json_member(object, "name");
    if (name && name->type == JSON_STRING && name->string[0])
        return arena_print(gltf->arena, "%.1000s", name->string);
    return arena_print(gltf->arena, "%s_%u", kind, index);
}

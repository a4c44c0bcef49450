/* The one table of a scene's settings. The parser, --set, animation, the JSON Schema and the reference page
 * all come from it. */
#pragma once

#include "formats/json.h"
#include "scene/pose.h"
#include "scene/shape.h"

typedef enum SettingType {
    /* Stored in a record, at the setting's offset. */
    SETTING_SWITCH,  /* bool */
    SETTING_CHOICE,  /* an enum, in the order of the words */
    SETTING_INTEGER, /* `count` ints */
    SETTING_FLOAT,   /* `count` floats */
    SETTING_DOUBLE,  /* `count` doubles */
    SETTING_COLOR,   /* Float3 */
    /* Looked up as the scene is built. */
    SETTING_TEXT,
    SETTING_NAME,
    SETTING_FILE,
    SETTING_LIST, /* an array of sections */
    /* JSON objects. */
    SETTING_SECTION, /* its members */
    SETTING_NAMED,   /* sections, by names of the user's choice */
    SETTING_CHANGES  /* values, by path */
} SettingType;

enum {
    ONE_FOR_ALL = 1, /* one number stands for all of a vector's */
    TWO_FOR_XZ = 2,  /* two numbers are x and z */
    CONSTANT = 4,    /* a real number that takes no keys */
    SHORTHAND = 8    /* a bare value stands for the section's first member */
};

/* The ends of ranges that are open in all but name. They keep products of settings finite. */
#define SETTING_TINY 1e-9
#define SETTING_HUGE 1e12

typedef struct Setting {
    const char *name;
    SettingType type;
    size_t offset;
    int count, flags;
    double low, high;
    const char *words;     /* with spaces between: a choice's values, or what may stand in a value's place */
    const char *initial;   /* the default, in JSON; a choice's is its first word */
    const char *otherwise; /* the default in words, where it depends on other things */
    const char *excludes;  /* the settings beside it that it takes the place of, and they of it */
    const struct Setting *members; /* ends with one that has no name */
    const char *meaning;
} Setting;

extern const Setting SCENE_SETTINGS, EXPECTATION_SETTINGS;

/* The records that sections fill in, where a pose's own type is not enough. */

typedef struct CameraSettings {
    Vec3 position, target, up;
    double fov, ortho_height, near, azimuth, elevation, zoom;
} CameraSettings;

typedef struct SkySettings {
    Sky sky;
    Float3 color;
} SkySettings;

typedef struct ObjectSettings {
    Object object;
    Shape shape;
    int segments;
    Vec3 size, position, rotation, scale;
    double speed, offset;
    bool loop, lights;
} ObjectSettings;

typedef struct ExpectationSettings {
    int pixel[2];
    double linear[3], within;
} ExpectationSettings;

/* A value that changes with time: linear between keys, and held outside them. */
typedef struct Key {
    double time, values[3];
} Key;

typedef struct Track {
    const struct Track *next;
    const Setting *setting;
    const Key *keys; /* two or more, in order of time */
    uint32_t key_count;
} Track;

/* Writes each value of a list of tracks into their record. */
void tracks_apply(const Track *tracks, double time, void *record);

/* The member of a section with this name, in any letter case, or NULL. */
const Setting *setting_member(const Setting *section, const char *name);

static inline bool setting_takes_keys(const Setting *setting)
{
    return setting->type >= SETTING_FLOAT && setting->type <= SETTING_COLOR && !(setting->flags & CONSTANT);
}

typedef struct Word {
    char text[32];
} Word;

/* Takes the first off a list of words. False at its end, or for NULL. */
bool words_next(const char **words, Word *word);

/* Where the word is in the list, in any letter case, or -1. */
int words_find(const char *words, const char *word);

typedef struct Phrase {
    char text[256];
} Phrase;

/* What the setting takes: "a number from 0 to 1". */
Phrase setting_describe(const Setting *setting);

/* Returns NULL if the value suits the setting; else the part of it that does not, and why. */
const Json *setting_check(const Setting *setting, const Json *value, Phrase *why);

/* Stores a value that setting_check() accepts. With keys: the value at time 0, and a new track. */
bool setting_read(Arena *arena, const Setting *setting, const Json *value, void *record,
                  const Track **tracks);

/* Stores the default of each of the section's members that has one. */
bool settings_initialize(Arena *arena, const Setting *section, void *record);

bool settings_print_schema(Buffer *out);
bool settings_print_reference(Buffer *out);

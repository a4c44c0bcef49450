/* One setting's value: checking it, storing it and animating it. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "formats/number.h"
#include "scene/settings.h"

const Setting *setting_member(const Setting *section, const char *name)
{
    for (const Setting *member = section->members; member->name; member++)
        if ((member->name[0] | 0x20) == (name[0] | 0x20) && strcasecmp(member->name, name) == 0)
            return member;
    return NULL;
}

bool words_next(const char **words, Word *word)
{
    if (!*words || !**words)
        return false;
    size_t length = size_min(strcspn(*words, " "), sizeof word->text - 1);
    memcpy(word->text, *words, length);
    word->text[length] = 0;
    *words += length + ((*words)[length] == ' ');
    return true;
}

int words_find(const char *words, const char *word)
{
    Word listed;
    for (int index = 0; words_next(&words, &listed); index++)
        if (strcasecmp(listed.text, word) == 0)
            return index;
    return -1;
}

PRINTF_LIKE(2, 3) static void phrase_add(Phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

static void describe_numbers(const Setting *setting, Phrase *phrase)
{
    const char *how_many = setting->count == 1 ? "a" : setting->count == 2 ? "two" : "three";
    const char *fewer = setting->flags & TWO_FOR_XZ    ? "one, two or "
                        : setting->flags & ONE_FOR_ALL ? "one or "
                                                       : "";
    phrase_add(phrase, "%s%s %snumber%s", fewer, how_many, setting->type == SETTING_INTEGER ? "whole " : "",
               setting->count == 1 ? "" : "s");
    if (setting->high < SETTING_HUGE)
        phrase_add(phrase, " from %g to %g", setting->low, setting->high);
    else if (setting->low >= 0)
        phrase_add(phrase, setting->low > 0 ? " above 0" : " from 0 up");
}

Phrase setting_describe(const Setting *setting)
{
    static const char *const KINDS[] = {[SETTING_SWITCH] = "true or false",
                                        [SETTING_CHOICE] = "",
                                        [SETTING_COLOR] = "a colour",
                                        [SETTING_TEXT] = "text",
                                        [SETTING_NAME] = "a name",
                                        [SETTING_FILE] = "a file's path",
                                        [SETTING_LIST] = "a list of JSON objects",
                                        [SETTING_SECTION] = "a JSON object of settings",
                                        [SETTING_NAMED] = "a JSON object of names and their settings",
                                        [SETTING_CHANGES] = "a JSON object of paths and values"};
    Phrase phrase = {""};
    if (!KINDS[setting->type])
        describe_numbers(setting, &phrase);
    else if (setting->type != SETTING_TEXT || !setting->words)
        phrase_add(&phrase, "%s", KINDS[setting->type]);
    Word word;
    for (const char *words = setting->words; words_next(&words, &word);)
        phrase_add(&phrase, "%s\"%s\"", !phrase.text[0] ? "" : *words ? ", " : " or ", word.text);
    return phrase;
}

static const Json *refuse(const Setting *setting, const Json *value, Phrase *why)
{
    phrase_add(why, "expected %s", setting_describe(setting).text);
    if (setting->type == SETTING_COLOR)
        phrase_add(why, " ([r, g, b] from %s, or \"#rrggbb\")", setting->high > 1 ? "0 up" : "0 to 1");
    if (value->type == JSON_STRING)
        phrase_add(why, ", found the text \"%.40s\"", value->string);
    else if (value->type == JSON_NUMBER)
        phrase_add(why, ", found %g", value->number);
    else if (value->type == JSON_ARRAY)
        phrase_add(why, ", found a list of %u", value->count);
    return value;
}

static bool read_hex_color(const char *text, double values[3])
{
    if (text[0] != '#' || strlen(text) != 7)
        return false;
    for (int channel = 0; channel < 3; channel++) {
        int high = hex_digit(text[1 + 2 * channel]), low = hex_digit(text[2 + 2 * channel]);
        if (high < 0 || low < 0)
            return false;
        values[channel] = srgb_to_linear((high * 16 + low) / 255.0);
    }
    return true;
}

/* Reads a number, a vector or a colour. Returns NULL, or the part that is wrong. */
static const Json *read_numbers(const Setting *setting, const Json *value, double values[3])
{
    if (setting->type == SETTING_COLOR && value->type == JSON_STRING)
        return read_hex_color(value->string, values) ? NULL : value;
    bool list = value->type == JSON_ARRAY, flat = list && value->count == 2 && setting->flags & TWO_FOR_XZ;
    if (list ? setting->count == 1 || (value->count != (uint32_t)setting->count && !flat)
             : setting->count > 1 && !(setting->flags & ONE_FOR_ALL))
        return value;
    for (int i = 0; i < setting->count; i++) {
        const Json *item = list ? &value->items[flat ? i / 2 : i] : value;
        if (item->type != JSON_NUMBER || !(item->number >= setting->low && item->number <= setting->high) ||
            (setting->type == SETTING_INTEGER && item->number != floor(item->number)))
            return item;
        values[i] = item->number;
    }
    return NULL;
}

static const Json *check_numbers(const Setting *setting, const Json *value, Phrase *why)
{
    double values[3];
    const Json *wrong = read_numbers(setting, value, values);
    if (!wrong)
        return NULL;
    refuse(setting, wrong, why);
    double size = wrong->type == JSON_NUMBER ? fabs(wrong->number) : 0;
    if (size > SETTING_HUGE || (size > 0 && size < SETTING_TINY))
        phrase_add(why, " (the limits are %g and %g)", setting->low, setting->high);
    return wrong;
}

static const Json *check_keys(const Setting *setting, const Json *value, Phrase *why)
{
    const Json *keys =
        value->count == 1 && strcasecmp(value->items[0].key, "keys") == 0 ? value->items : NULL;
    if (!keys || keys->type != JSON_ARRAY || keys->count == 0) {
        phrase_add(why, "expected %s, or {\"keys\": [[time, value], ...]}", setting_describe(setting).text);
        return value;
    }
    for (uint32_t i = 0; i < keys->count; i++) {
        const Json *key = &keys->items[i];
        if (key->type != JSON_ARRAY || key->count != 2 || key->items[0].type != JSON_NUMBER ||
            fabs(key->items[0].number) > SETTING_HUGE) {
            phrase_add(why, "a key is [time, value]");
            return key;
        }
        if (i > 0 && key->items[0].number < key[-1].items[0].number) {
            phrase_add(why, "keys go in order of time, but %g follows %g", key->items[0].number,
                       key[-1].items[0].number);
            return key;
        }
        const Json *wrong = check_numbers(setting, &key->items[1], why);
        if (wrong)
            return wrong;
    }
    return NULL;
}

static bool is_listed_word(const Setting *setting, const Json *value)
{
    return value->type == JSON_STRING && words_find(setting->words, value->string) >= 0;
}

const Json *setting_check(const Setting *setting, const Json *value, Phrase *why)
{
    why->text[0] = 0;
    bool text = value->type == JSON_STRING, number = value->type == JSON_NUMBER, suits = false;
    if (is_listed_word(setting, value))
        return NULL;
    if (value->type == JSON_OBJECT && setting_takes_keys(setting))
        return check_keys(setting, value, why);
    if (setting->type >= SETTING_INTEGER && setting->type <= SETTING_COLOR)
        return check_numbers(setting, value, why);
    if (setting->type == SETTING_SWITCH)
        suits = value->type == JSON_BOOL || (number && (value->number == 0 || value->number == 1));
    else if (setting->type == SETTING_TEXT)
        suits = text && !setting->words;
    else if (setting->type == SETTING_NAME)
        suits = text || (number && value->number >= 0 && value->number <= UINT32_MAX &&
                         value->number == floor(value->number));
    else if (setting->type == SETTING_FILE)
        suits = text && value->string[0];
    else if (setting->type == SETTING_LIST)
        suits = value->type == JSON_ARRAY;
    return suits ? NULL : refuse(setting, value, why);
}

static void store(const Setting *setting, const double values[3], void *record)
{
    char *field = (char *)record + setting->offset;
    for (size_t i = 0; i < size_min((size_t)setting->count, 3); i++) {
        if (setting->type == SETTING_SWITCH)
            memcpy(field, &(bool){values[i] != 0}, sizeof(bool));
        else if (setting->type == SETTING_CHOICE || setting->type == SETTING_INTEGER)
            memcpy(field + i * sizeof(int), &(int){(int)values[i]}, sizeof(int));
        else if (setting->type == SETTING_DOUBLE)
            memcpy(field + i * sizeof(double), &values[i], sizeof(double));
        else
            memcpy(field + i * sizeof(float), &(float){(float)values[i]}, sizeof(float));
    }
}

static void track_apply(const Track *track, double time, void *record)
{
    uint32_t passed = 0; /* the keys at or before the time */
    for (uint32_t end = track->key_count; passed < end;) {
        uint32_t middle = passed + (end - passed) / 2;
        if (track->keys[middle].time <= time)
            passed = middle + 1;
        else
            end = middle;
    }
    const Key *from = &track->keys[passed ? passed - 1 : 0];
    Key now = *from;
    if (passed > 0 && passed < track->key_count) {
        double t = (time - from->time) / (from[1].time - from->time);
        for (int i = 0; i < 3; i++) /* rounding must not leave the setting's range */
            now.values[i] = real_clamp(real_mix(from->values[i], from[1].values[i], t), track->setting->low,
                                       track->setting->high);
    }
    store(track->setting, now.values, record);
}

void tracks_apply(const Track *tracks, double time, void *record)
{
    for (const Track *track = tracks; track; track = track->next)
        track_apply(track, time, record);
}

static bool read_track(Arena *arena, const Setting *setting, const Json *list, void *record,
                       const Track **tracks)
{
    Track *track = ARENA_NEW(arena, Track, 1);
    Key *keys = ARENA_NEW(arena, Key, list->count);
    if (!track || !keys)
        return false;
    for (uint32_t i = 0; i < list->count; i++) {
        keys[i].time = list->items[i].items[0].number;
        read_numbers(setting, &list->items[i].items[1], keys[i].values);
    }
    *track = (Track){*tracks, setting, keys, list->count};
    track_apply(track, 0, record);
    if (list->count > 1)
        *tracks = track;
    return true;
}

bool setting_read(Arena *arena, const Setting *setting, const Json *value, void *record, const Track **tracks)
{
    double values[3] = {0};
    if (setting->type > SETTING_COLOR || (setting->type != SETTING_CHOICE && is_listed_word(setting, value)))
        return true;
    if (value->type == JSON_OBJECT)
        return read_track(arena, setting, value->items, record, tracks);
    if (setting->type == SETTING_CHOICE)
        values[0] = words_find(setting->words, value->string);
    else if (setting->type == SETTING_SWITCH)
        values[0] = value->type == JSON_BOOL ? value->boolean : value->number;
    else
        read_numbers(setting, value, values);
    store(setting, values, record);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table */
bool settings_initialize(Arena *arena, const Setting *section, void *record)
{
    for (const Setting *member = section->members; member->name; member++) {
        if (member->type == SETTING_SECTION && !settings_initialize(arena, member, record))
            return false;
        if (!member->initial)
            continue;
        const Track *tracks = NULL;
        const Json *value = json_parse(arena, member->name,
                                       (Bytes){(const uint8_t *)member->initial, strlen(member->initial)});
        if (!value || !setting_read(arena, member, value, record, &tracks))
            return false;
    }
    return true;
}

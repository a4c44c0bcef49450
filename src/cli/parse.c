#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/console.h"
#include "cli/options.h"

static bool refuse(const Option *option, const char *text)
{
    if (option->high > option->low && option->kind != VALUE_CHOICE)
        print_error("--%s: expected %s, with numbers from %.10g to %.10g, not '%s'", option->name,
                    option->value, option->low, option->high, text);
    else
        print_error("--%s: expected %s, not '%s'", option->name,
                    option->kind == VALUE_BYTES ? "a size such as 500M or 2G" : option->value, text);
    return false;
}

static bool parse_number(const Option *option, const char *text, double *number)
{
    const char *end = ombra_number_parse(text, number);
    return end && !*end && *number >= option->low && *number <= option->high;
}

/* Follows `shape`, in which a capital stands for an integer and anything else for itself. */
static bool parse_integers(const Option *option, const char *shape, const char *text, int *integers)
{
    for (; *shape; shape++) {
        if (!isupper((unsigned char)*shape)) {
            if (tolower((unsigned char)*text++) != *shape)
                return false;
            continue;
        }
        char *end;
        double number = (double)strtoll(text, &end, 10);
        if (end == text || number < option->low || number > option->high)
            return false;
        *integers++ = (int)number;
        text = end;
    }
    return !*text;
}

static bool parse_range(const Option *option, const char *text, int range[2])
{
    bool single = !strchr(text, '.');
    if (!parse_integers(option, single ? "A" : "A..B", text, range))
        return false;
    range[1] = single ? 1 : range[1] - range[0] + 1;
    return range[1] > 0;
}

static bool parse_choice(const Option *option, const char *text, int *choice)
{
    *choice = (int)option->low;
    for (const char *word = option->value;; ++*choice) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(word, text, length) == 0)
            return true;
        if (!word[length])
            return false;
        word += length + 1;
    }
}

/* K, M, G and T are powers of 1024, with or without B or iB. */
static bool parse_bytes(const char *text, size_t *bytes)
{
    static const char UNITS[] = "kmgt";
    double number;
    const char *rest = ombra_number_parse(text, &number);
    if (!rest)
        return false;
    const char *unit = *rest ? strchr(UNITS, tolower((unsigned char)*rest)) : NULL;
    if (unit) {
        number *= (double)(1ull << 10 * (unit - UNITS + 1));
        rest += 1 + (strcasecmp(rest + 1, "ib") == 0);
    }
    if ((*rest && strcasecmp(rest, "b") != 0) || number < 1 || number > (double)(SIZE_MAX / 2))
        return false;
    *bytes = (size_t)number;
    return true;
}

static bool append(ombra_names *list, const char *text)
{
    const char **names = (const char **)list->names;
    if ((list->count & (list->count - 1)) == 0) /* it doubles at each power of two */
        names = realloc(names, (list->count ? 2 * list->count : 1) * sizeof *names);
    if (!names) {
        print_error("out of memory");
        return false;
    }
    names[list->count++] = text;
    list->names = names;
    return true;
}

static bool store(const Option *option, const char *text, Arguments *arguments)
{
    void *field = (char *)arguments + option->field;
    switch (option->kind) {
    case VALUE_SWITCH:
        *(bool *)field = true;
        return true;
    case VALUE_TEXT:
        *(const char **)field = text;
        return *text || refuse(option, text);
    case VALUE_LIST:
        return append(field, text);
    case VALUE_CHOICE:
        return parse_choice(option, text, field) || refuse(option, text);
    case VALUE_NUMBER:
        return parse_number(option, text, field) || refuse(option, text);
    case VALUE_OPTIONAL:
        ((Optional *)field)->given = true;
        return parse_number(option, text, &((Optional *)field)->value) || refuse(option, text);
    case VALUE_INTEGERS:
        return parse_integers(option, option->value, text, field) || refuse(option, text);
    case VALUE_RANGE:
        return parse_range(option, text, field) || refuse(option, text);
    case VALUE_BYTES:
        return parse_bytes(text, field) || refuse(option, text);
    }
    return false;
}

static void explain_unknown(const Command *command, const char *word, const char *name)
{
    const char *names[128];
    size_t count = 0;
    bool elsewhere = false;
    for (const Option *option = OPTIONS; option->name && count < COUNT_OF(names); option++) {
        if (option->group & command->groups)
            names[count++] = option->name;
        else
            elsewhere |= strcmp(option->name, name) == 0;
    }
    const char *nearest = elsewhere ? NULL : ombra_nearest_name(name, (ombra_names){names, count});
    int length = (int)strcspn(word, "=");
    if (nearest)
        print_error("unknown option %.*s: did you mean --%s?", length, word, nearest);
    else
        print_error("%s has no option %.*s: see `ombra %s --help`", command->name, length, word,
                    command->name);
}

/* For --name, --name=value, -x, -x=value and -xvalue. `value` is NULL if the word holds none. */
static const Option *find_option(const Command *command, const char *word, const char **value)
{
    bool is_long = word[1] == '-';
    char name[64];
    const char *start = word + 1 + is_long;
    size_t length = strcspn(start, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, start);
    for (const Option *option = OPTIONS; option->name; option++) {
        bool matches = is_long ? strcmp(option->name, name) == 0 : option->letter && option->letter == *name;
        if (!matches || !(option->group & command->groups))
            continue;
        const char *rest = start + (is_long ? length : 1);
        *value = *rest ? rest + (*rest == '=') : NULL;
        return option;
    }
    explain_unknown(command, word, name);
    return NULL;
}

static bool parse_option(const Command *command, char ***cursor, char **end, Arguments *arguments)
{
    const char *value;
    const Option *option = find_option(command, **cursor, &value);
    if (!option)
        return false;
    if (option->kind == VALUE_SWITCH && value) {
        print_error("--%s takes no value", option->name);
        return false;
    }
    if (option->kind != VALUE_SWITCH && !value) {
        if (*cursor + 1 == end || strncmp((*cursor)[1], "--", 2) == 0) {
            print_error("--%s needs a value: %s", option->name, option->value);
            return false;
        }
        value = *++*cursor;
    }
    if (!store(option, value, arguments))
        return false;
    bool empty_region =
        option->field == offsetof(Arguments, region) && !(arguments->region[2] && arguments->region[3]);
    if (empty_region)
        print_error("--region: '%s' holds no pixels", value);
    return !empty_region;
}

static const double *given(const Optional *optional)
{
    return optional->given ? &optional->value : NULL;
}

static void fill_descriptors(Arguments *arguments)
{
    ombra_takes_desc *takes = &arguments->takes;
    const int *region = arguments->region;
    takes->first_frame = arguments->frames[0];
    takes->frame_count = arguments->frames[1];
    takes->time = given(&arguments->time);
    takes->region = (ombra_region){region[0], region[1], region[2], region[3]};
    takes->view = (ombra_view)arguments->view;
    ombra_scene_desc *scene = &takes->scene;
    scene->settings = arguments->settings.names;
    scene->setting_count = arguments->settings.count;
    scene->allowed_folders = arguments->allowed_folders.names;
    scene->allowed_folder_count = arguments->allowed_folders.count;
    scene->width = arguments->size[0];
    scene->height = arguments->size[1];
    scene->studio.azimuth = given(&arguments->azimuth);
    scene->studio.elevation = given(&arguments->elevation);
    scene->studio.up = (ombra_up)arguments->up;
    arguments->context.isa = (ombra_isa)arguments->isa;
    arguments->compare.max_pixels = (size_t)arguments->max_pixels;
    arguments->compare.flip = arguments->flip.given;
    arguments->compare.flip_limit = arguments->flip.value;
    arguments->check.shard = arguments->shard[0];
    arguments->check.shard_count = arguments->shard[1];
}

bool arguments_parse(const Command *command, int count, char **words, Arguments *arguments)
{
    *arguments = (Arguments){.words = {(const char *const *)words, (size_t)count}, .pixel = {-1, -1}};
    bool only_operands = false;
    for (char **word = words + 2, **end = words + count; word < end && !arguments->help; word++) {
        bool ok = true;
        if (only_operands || (*word)[0] != '-' || (*word)[1] == 0)
            ok = append(&arguments->operands, *word);
        else if (strcmp(*word, "--") == 0)
            only_operands = true;
        else if (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0)
            arguments->help = true;
        else
            ok = parse_option(command, &word, end, arguments);
        if (!ok)
            return false;
    }
    fill_descriptors(arguments);
    size_t operands = arguments->operands.count;
    if (arguments->help || (operands >= command->min_operands && operands <= command->max_operands))
        return true;
    print_error("too %s arguments; usage: ombra %s %s [OPTIONS]",
                operands < command->min_operands ? "few" : "many", command->name, command->operands);
    return false;
}

void arguments_free(Arguments *arguments)
{
    free((void *)arguments->operands.names);
    for (const Option *option = OPTIONS; option->name; option++)
        if (option->kind == VALUE_LIST)
            free((void *)((ombra_names *)((char *)arguments + option->field))->names);
}

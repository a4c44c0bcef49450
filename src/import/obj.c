/* Wavefront OBJ. */
#include "import/mtl.h"
#include "import/soup.h"

/* What a face's v/vt/vn refer to. */
typedef enum List { LIST_V, LIST_VT, LIST_VN, LIST_COUNT } List;

static const char *const LIST_NAMES[LIST_COUNT] = {"vertex", "texture coordinate", "normal"};

/* A face may come before its vertices, so indices are checked at the end, by the highest. */
typedef struct Reference {
    size_t index, line;
} Reference;

typedef struct Reader {
    Soup soup;
    Lines lines;
    Numbering materials, libraries, smoothing_groups;
    Buffer corners; /* of the face being read */
    Reference highest[LIST_COUNT];
    size_t first_undrawn_line;
    bool has_material;
} Reader;

static size_t list_size(const Soup *soup, List list)
{
    return list == LIST_V ? soup_position_count(soup)
                          : soup_value_count(soup, list == LIST_VT ? ATTRIBUTE_UV : ATTRIBUTE_NORMAL);
}

/* x y z [w], x y z r g b [a]. Vertices without a colour are white. */
static bool read_vertex(Reader *reader, const Line *line)
{
    Soup *soup = &reader->soup;
    if (line->count < 3 || !is_position(line->values))
        return line_fail(&reader->lines, line, "a vertex needs three finite numbers");
    if (line->count >= 6 && is_position(&line->values[3])) {
        Vec3 colour = {line->values[3], line->values[4], line->values[5]};
        if (!soup_pad_colours(soup) || !soup_add_attribute(soup, ATTRIBUTE_COLOR, colour))
            return false;
    }
    return soup_add_position(soup, line->values);
}

static bool read_attribute(Reader *reader, const Line *line, AttributeKind kind)
{
    if (line->count < (kind == ATTRIBUTE_UV ? 1 : 3) || line_has_junk(line))
        return line_fail(&reader->lines, line,
                         kind == ATTRIBUTE_UV ? "a texture coordinate needs numbers"
                                              : "a normal needs three numbers");
    Vec3 value = {line->values[0], line->count > 1 ? line->values[1] : 0,
                  kind == ATTRIBUTE_UV ? 0 : line->values[2]};
    return soup_add_attribute(&reader->soup, kind, value);
}

/* Indices count from 1, or back from the latest item. 0 is none. */
static inline bool resolve(Reader *reader, const Line *line, List list, double value, uint32_t *index)
{
    if (value == 0 && list != LIST_V) {
        *index = NO_INDEX;
        return true;
    }
    double number = value < 0 ? value + (double)list_size(&reader->soup, list) + 1 : value;
    if (!(number >= 1 && number < NO_INDEX) || (uint32_t)number != number)
        return line_fail(&reader->lines, line,
                         value == floor(value) ? "an index is out of range"
                                               : "a corner must be v, v/vt, v//vn or v/vt/vn");
    if ((uint32_t)number > reader->highest[list].index)
        reader->highest[list] = (Reference){(uint32_t)number, line->number};
    *index = (uint32_t)number - 1;
    return true;
}

static bool use_material(Reader *reader, Span name)
{
    reader->has_material = true;
    return numbering_add(&reader->materials, span_size(name) ? name : span_of("default"),
                         &reader->soup.material);
}

static bool read_face(Reader *reader, const Line *line)
{
    size_t count = line->count / 3;
    if (count < 3 && line->end == reader->lines.stream->end)
        return line_fail(&reader->lines, line, "the file is cut short: a face needs three corners");
    Corner *corners = buffer_reserve(&reader->corners, count * sizeof *corners);
    if (!corners || (!reader->has_material && !use_material(reader, span_of(""))))
        return false;
    for (size_t i = 0; i < count; i++) {
        const double *values = &line->values[3 * i];
        if (!resolve(reader, line, LIST_V, values[0], &corners[i].position) ||
            !resolve(reader, line, LIST_VT, values[1], &corners[i].attributes[ATTRIBUTE_UV]) ||
            !resolve(reader, line, LIST_VN, values[2], &corners[i].attributes[ATTRIBUTE_NORMAL]))
            return false;
        corners[i].attributes[ATTRIBUTE_COLOR] = corners[i].position;
    }
    if (count < 3 && !reader->first_undrawn_line)
        reader->first_undrawn_line = line->number;
    return count < 3 || soup_add_face(&reader->soup, corners, count);
}

static bool set_smoothing(Reader *reader, Span group)
{
    uint32_t number = NO_INDEX;
    bool off = span_size(group) == 0 || span_is(group, "off") || span_number(group) == 0;
    if (!off && !numbering_add(&reader->smoothing_groups, group, &number))
        return false;
    reader->soup.smoothing_group = number + 1;
    return true;
}

/* Names may hold spaces, so a list of them is parted after each ".mtl". */
static bool add_libraries(Reader *reader, Span text)
{
    uint32_t number;
    for (Span rest = text, word; span_size(word = span_take_word(&rest));) {
        if (span_size(word) < 4 || !span_is((Span){word.end - 4, word.end}, ".mtl"))
            continue;
        if (!numbering_add(&reader->libraries, span_name((Span){text.at, word.end}), &number))
            return false;
        text = rest;
    }
    return span_size(span_name(text)) == 0 || numbering_add(&reader->libraries, span_name(text), &number);
}

static bool read_line(Reader *reader, const Line *line)
{
    Span keyword = line->keyword;
    if (span_is(keyword, "f"))
        return read_face(reader, line);
    if (span_is(keyword, "v"))
        return read_vertex(reader, line);
    if (span_is(keyword, "vt") || span_is(keyword, "vn"))
        return read_attribute(reader, line, span_is(keyword, "vt") ? ATTRIBUTE_UV : ATTRIBUTE_NORMAL);
    if (span_is(keyword, "usemtl"))
        return use_material(reader, span_name(line_rest(line)));
    if (span_is(keyword, "s"))
        return set_smoothing(reader, span_name(line_rest(line)));
    if (span_is(keyword, "mtllib"))
        return add_libraries(reader, span_name(line_rest(line)));
    bool undrawn = span_is(keyword, "l") || span_is(keyword, "p") || span_is(keyword, "curv") ||
                   span_is(keyword, "surf");
    if (undrawn && !reader->first_undrawn_line)
        reader->first_undrawn_line = line->number;
    return true;
}

/* Some exporters leave out every vt or vn and keep the indices of them, which does no harm. */
static bool check_faces(const Reader *reader)
{
    const Soup *soup = &reader->soup;
    if (soup->triangle_count == 0)
        return fail(soup->context, "%s: has no faces", soup->path);
    for (List list = 0; list < LIST_COUNT; list++) {
        Reference highest = reader->highest[list];
        size_t size = list_size(soup, list);
        if (highest.index > size && (size > 0 || list == LIST_V))
            return fail(soup->context, "%s:%zu: %s %zu is out of range: there are %zu", soup->path,
                        highest.line, LIST_NAMES[list], highest.index, size);
    }
    if (reader->first_undrawn_line)
        warn(soup->context, "%s:%zu: points, lines and curved surfaces are left out", soup->path,
             reader->first_undrawn_line);
    return true;
}

static bool read_library(MaterialSet *set, const char *name, bool *all_found)
{
    const ModelSource *source = set->images.source;
    Arena scratch = {.context = source->arena->context};
    const char *relative = image_files_path(&set->images, "", span_of(name));
    const char *path = relative ? path_beside(&scratch, source->path, relative) : NULL;
    Bytes bytes = {0};
    bool ok = path && model_read_named(source, &scratch, relative, FILE_OPTIONAL, &bytes);
    if (ok && bytes.data) {
        /* An absolute name is from the author's machine, and the library was found beside the model. */
        bool absolute = relative[0] == '/' || strchr(relative, ':');
        Stream stream = stream_of_bytes(scratch.context, path, bytes);
        ok = mtl_read(set, absolute ? "" : relative, &stream);
    }
    *all_found &= bytes.data != NULL;
    arena_free(&scratch);
    return ok;
}

static bool read_materials(const Reader *reader, const ModelSource *source, Model *model)
{
    const Numbering *names = &reader->materials;
    MaterialSet set = {names, ARENA_RAW(source->arena, Material, names->count),
                       ARENA_NEW(source->arena, bool, names->count), image_files_start(source)};
    *model = (Model){.materials = set.materials, .material_count = names->count};
    bool ok = set.materials && set.defined, all_found = reader->libraries.count > 0;
    for (uint32_t i = 0; ok && i < names->count; i++) {
        set.materials[i] = soup_default_material(&reader->soup);
        set.materials[i].name = names->names[i];
    }
    for (uint32_t i = 0; ok && i < reader->libraries.count; i++)
        ok = read_library(&set, reader->libraries.names[i], &all_found);
    for (uint32_t i = 0; ok && all_found && i < names->count; i++)
        if (!set.defined[i] && strcmp(names->names[i], "default") != 0 &&
            strcmp(names->names[i], "(null)") != 0)
            warn(reader->soup.context, "%s: no library defines the material \"%s\"", source->path,
                 names->names[i]);
    buffer_free(&set.images.textures);
    return ok;
}

bool obj_read(const ModelSource *source, Stream *stream, Model *model)
{
    Numbering no_names = numbering_start(source->arena);
    Reader reader = {.soup = soup_start(source),
                     .lines = {.stream = stream, .has_corners = true},
                     .materials = no_names,
                     .libraries = no_names,
                     .smoothing_groups = no_names,
                     .corners = {.context = stream->context}};
    const Line *line = lines_next(&reader.lines);
    while (line && read_line(&reader, line))
        line = lines_next(&reader.lines);
    bool ok = lines_finish(&reader.lines) && check_faces(&reader) && read_materials(&reader, source, model) &&
              soup_smooth(&reader.soup) && soup_build(&reader.soup, source->arena, model);
    buffer_free(&reader.corners);
    soup_free(&reader.soup);
    return ok;
}

#include "tools/check_goldens.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char BOUNDS_FILE[] = "bounds.json";

static bool list_own_kinds(Arena *arena, const ombra_check_desc *desc, Names *files)
{
    Names all = {0};
    if (path_exists(desc->golden) && !folder_list(arena, desc->golden, &all))
        return false;
    *files = (Names){all.items, 0};
    for (size_t i = 0; i < all.count; i++)
        if (path_has_extension(all.items[i], ".png") ||
            (desc->source == OMBRA_CHECK_MODELS && strcmp(path_file_name(all.items[i]), BOUNDS_FILE) == 0))
            files->items[files->count++] = all.items[i];
    return true;
}

bool goldens_list(Arena *arena, const ombra_check_desc *desc, Goldens *goldens)
{
    *goldens = (Goldens){0};
    if (desc->only || desc->takes.shots || desc->takes.frame_count || desc->expect_only ||
        !is_folder(desc->inputs))
        return true;
    if (!(desc->source == OMBRA_CHECK_IMAGES ? inputs_list(arena, desc->golden, INPUT_IMAGES, &goldens->files)
                                             : list_own_kinds(arena, desc, &goldens->files)))
        return false;
    goldens->answered_for = ARENA_NEW(arena, bool, goldens->files.count);
    goldens->claimed = ARENA_NEW(arena, bool, goldens->files.count);
    if (!goldens->answered_for || !goldens->claimed)
        return false;
    memset(goldens->answered_for, desc->shard <= 1, goldens->files.count);
    return true;
}

static void mark(const Goldens *goldens, const char *file, bool *flags)
{
    if (names_contain(goldens->files, file))
        flags[names_lower_bound(goldens->files, file)] = true;
}

void goldens_claim(Goldens *goldens, const char *file)
{
    mark(goldens, file, goldens->claimed);
}

bool goldens_mark_input(Arena *scratch, const Goldens *goldens, const char *name, bool *flags)
{
    const char *image = arena_print(scratch, "%s.png", name), *folder = arena_print(scratch, "%s/", name);
    if (!image || !folder)
        return false;
    mark(goldens, name, flags);
    mark(goldens, image, flags);
    Names files = goldens->files;
    size_t length = strlen(folder);
    for (size_t i = names_lower_bound(files, folder);
         i < files.count && !strncmp(files.items[i], folder, length); i++)
        flags[i] |= !strchr(files.items[i] + length, '/');
    return true;
}

bool golden_delete(Arena *scratch, const char *folder, const char *file)
{
    char *path = path_join(scratch, folder, file);
    if (!path)
        return false;
    if (unlink(path) != 0 && errno != ENOENT)
        return fail(scratch->context, "%s: cannot delete: %s", path, strerror(errno));
    char *below = path + strlen(path) - strlen(file);
    for (char *slash; (slash = strrchr(below, '/'));) {
        *slash = 0;
        rmdir(path); /* which leaves a folder that is not empty */
    }
    return true;
}

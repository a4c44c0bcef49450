/* Public calls for programs that must read names and numbers, and write files, as the library does. */
#include <string.h>

#include "base/file.h"
#include "base/names.h"
#include "formats/number.h"

const char *ombra_nearest_name(const char *name, ombra_names names)
{
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < names.count; i++)
        nearest_consider(&nearest, names.names[i]);
    return nearest.distance <= 1 + strlen(name) / 4 ? nearest.best : NULL;
}

const char *ombra_number_parse(const char *text, double *number)
{
    return number_parse(text, text + strlen(text), number);
}

bool ombra_file_write(ombra_context *context, const char *path, ombra_bytes bytes, ombra_error *error)
{
    file_write(context, path, (Bytes){bytes.data, bytes.size});
    return context_finish(context, error);
}

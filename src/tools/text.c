/* The library's own ways with text, for programs that must agree with it. */
#include <string.h>

#include "base/file.h"
#include "formats/number.h"

const char *ombra_number_parse(const char *text, double *number)
{
    return number_parse(text, text + strlen(text), number);
}

bool ombra_file_write(ombra_context *context, const char *path, ombra_bytes bytes, ombra_error *error)
{
    file_write(context, path, (Bytes){bytes.data, bytes.size});
    return context_finish(context, error);
}

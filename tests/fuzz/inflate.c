/* Inflates the input as a stream; then deflates it as data, which must inflate to the same. */
#include <string.h>

#include "formats/zlib.h"
#include "fuzz.h"

enum { OUTPUT_SIZE = 40000 }; /* more than the window */

static void copy_row(const RowSource *source, size_t y, uint8_t *out)
{
    memcpy(out, source->data + y * source->row_size, source->row_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || size > OUTPUT_SIZE)
        return 0;
    Arena arena = fuzz_begin();
    ombra_isa isa = arena.context->desc.isa;
    uint8_t *out = ARENA_RAW(&arena, uint8_t, OUTPUT_SIZE + INFLATE_SLACK);
    fuzz_require(out);
    PICK_VARIANT(isa, zlib_inflate)((Bytes){data, size}, out, OUTPUT_SIZE);

    Bytes stream;
    fuzz_require(PICK_VARIANT(isa, zlib_deflate)(&arena, &(RowSource){size, 1, 1 + size % 4, copy_row, data},
                                                 &stream));
    fuzz_require(!PICK_VARIANT(isa, zlib_inflate)(stream, out, size) && memcmp(out, data, size) == 0);
    fuzz_end(&arena, true);
    return 0;
}

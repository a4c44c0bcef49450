/* Four bytes choose the mode and filter, the stride and the count. The rest is the stream. */
#include "formats/meshopt.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 4)
        return 0;
    MeshoptStream stream = {.bytes = {data + 4, size - 4},
                            .mode = (MeshoptMode)(data[0] % 3),
                            .filter = (MeshoptFilter)(data[0] / 3 % 4),
                            .stride = (size_t)data[1] + 1,
                            .count = (size_t)(data[2] | data[3] << 8)};
    Arena arena = fuzz_begin();
    if (!meshopt_check(&stream))
        meshopt_decode(&stream, ARENA_RAW(&arena, uint8_t, stream.count * stream.stride));
    fuzz_end(&arena, true);
    return 0;
}

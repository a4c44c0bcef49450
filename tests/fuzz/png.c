#include "formats/crc.h"
#include "image.h"
#include "simd/bytes.h"

/* Else nearly every mutation would stop at its chunk's CRC. */
static void repair_checksums(uint8_t *data, size_t size)
{
    for (size_t at = 8; at + 12 <= size && load_big_endian_32(data + at) <= size - at - 12;) {
        size_t length = load_big_endian_32(data + at);
        uint32_t crc = __builtin_bswap32(crc32_of((Bytes){data + at + 4, 4 + length}));
        memcpy(data + at + 8 + length, &crc, 4);
        at += 12 + length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_image("\x89PNG\r\n\x1a\n", (Bytes){data, size}, repair_checksums);
}

#include "formats/adler.h"
#include "formats/crc.h"

#include <string.h>

#include "support/images.h"
#include "support/test.h"

TEST(checksums_have_their_published_values)
{
    CHECK_EQUAL(crc32_of((Bytes){(const uint8_t *)"123456789", 9}), 0xcbf43926);
    CHECK_EQUAL(adler32_of((Bytes){(const uint8_t *)"Wikipedia", 9}), 0x11e60398);
}

TEST(checksums_follow_their_definitions_at_any_length)
{
    enum { SIZE = 50000 };
    uint8_t *data = random_image(SIZE / 10, 10, 1, OMBRA_U8).pixels;
    memset(data + 2000, 255, 44000); /* the largest sums */
    uint32_t crc = UINT32_MAX, a = 1, b = 0;
    for (size_t size = 0; size < SIZE; size++) {
        if (size < 800 || size % 397 == 0) {
            CHECK_EQUAL(crc32_of((Bytes){data, size}), ~crc);
            CHECK_EQUAL(adler32_of((Bytes){data, size}), b << 16 | a);
            size_t cut = size / 3;
            CHECK_EQUAL(adler32_join(adler32_of((Bytes){data, cut}),
                                     adler32_of((Bytes){data + cut, size - cut}), size - cut),
                        b << 16 | a);
        }
        crc ^= data[size];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        a = (a + data[size]) % 65521;
        b = (b + a) % 65521;
    }
}

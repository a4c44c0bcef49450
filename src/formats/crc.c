#include "formats/crc.h"

#include "math/scalar.h"
#include "simd/bytes.h"

enum { CRC_REACH = 300, CRC_BATCH = 4096 };

static uint32_t crc_step(uint32_t crc, uint8_t byte)
{
    /* What each four bits leave when divided by the reflected polynomial, 0xedb88320. */
    static const uint32_t REMAINDERS[16] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
        0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
    crc ^= byte;
    crc = crc >> 4 ^ REMAINDERS[crc & 15];
    return crc >> 4 ^ REMAINDERS[crc & 15];
}

/* The polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so its eighth power, which has the same terms
 * in x^8. Long division by that is four exclusive-ors of earlier quotient bytes, a vector at a time. */
static inline Bytes16 carried_forward(const uint8_t *quotient)
{
    return load_16_bytes(quotient - 300) ^ load_16_bytes(quotient - (300 - 89)) ^
           load_16_bytes(quotient - (300 - 117)) ^ load_16_bytes(quotient - (300 - 155));
}

uint32_t crc32_of(Bytes bytes)
{
    uint8_t window[CRC_REACH + CRC_BATCH], *quotient = window + CRC_REACH;
    memset(window, 0, CRC_REACH);
    size_t done = 0, divided = bytes.size > CRC_REACH ? (bytes.size - CRC_REACH) / 16 * 16 : 0;
    uint32_t crc = divided ? 0 : UINT32_MAX;
    if (divided)
        memset(window, 0xff, 4); /* the initial value inverts the first four bytes */
    while (done < divided) {
        size_t batch = size_min(CRC_BATCH, divided - done);
        for (size_t i = 0; i < batch; i += 16)
            store_16_bytes(quotient + i,
                           load_16_bytes(bytes.data + done + i) ^ carried_forward(quotient + i));
        memmove(window, window + batch, CRC_REACH);
        done += batch;
    }
    memset(quotient, 0, CRC_REACH + 32);
    for (size_t i = 0; done + i < bytes.size; i++) /* the remainder has the same CRC as the whole */
        crc = crc_step(crc, bytes.data[done + i] ^ carried_forward(quotient + i)[0]);
    return ~crc;
}

/* The two checksums of a PNG file. */
#pragma once

#include "base/file.h"

uint32_t checksum_crc32(Bytes bytes);
uint32_t checksum_adler32(Bytes bytes);

/* The Adler-32 of two pieces joined, from each one's. */
uint32_t checksum_adler32_join(uint32_t first, uint32_t second, size_t second_size);

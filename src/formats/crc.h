/* CRC-32 (ISO 3309), as each chunk of a PNG file has. */
#pragma once

#include "base/file.h"

uint32_t crc32_of(Bytes bytes);

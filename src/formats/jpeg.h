/* What the stages of JPEG decoding (ITU-T T.81) share: markers, entropy-coded scans, and pixels. */
#pragma once

#include "formats/image_codecs.h"
#include "simd/dispatch.h"

enum { JPEG_TABLE_BITS = 10, JPEG_MAX_COMPONENTS = 4 };

/* A Huffman code and its meaning: `zeros` coefficients to skip, then a value of `value_bits`. */
typedef struct JpegSymbol {
    uint8_t total_bits, code_bits, value_bits, zeros;
} JpegSymbol;

typedef struct JpegCode {
    JpegSymbol table[1 << JPEG_TABLE_BITS]; /* by the stream's next bits; zero for a longer code */
    JpegSymbol sorted[256];
    uint32_t limit[17], end[17]; /* past each length's codes, and its symbols */
    bool defined;
} JpegCode;

typedef struct JpegComponent {
    uint8_t id, quantizer_index;
    size_t across, down;  /* blocks in a minimum coded unit */
    size_t width, height; /* samples */
    size_t stride;        /* blocks in a row, padded to whole units */
    bool scanned;
    uint16_t quantizer[64];
    uint8_t *samples;
    /* A progressive file builds each block up over several scans. */
    int16_t *coefficients;
    uint64_t *nonzero; /* a bit for each, in zigzag order */
} JpegComponent;

typedef enum JpegColors { JPEG_GREY, JPEG_YCC, JPEG_RGB, JPEG_CMYK, JPEG_YCCK } JpegColors;

typedef struct Jpeg {
    const ImageFile *file;
    Image *image;
    bool progressive;
    JpegColors colors;
    size_t component_count, most_across, most_down, units_across, units_down;
    JpegComponent components[JPEG_MAX_COMPONENTS];
    size_t restart_interval; /* in units; 0 for none */
    uint16_t quantizers[4][64];
    JpegCode codes[2][4]; /* for DC and for AC */
    Buffer scan_bytes, scan_starts;
} Jpeg;

typedef struct JpegScan {
    size_t component_count;
    JpegComponent *components[JPEG_MAX_COMPONENTS];
    const JpegCode *dc[JPEG_MAX_COMPONENTS], *ac[JPEG_MAX_COMPONENTS];
    uint32_t first, last; /* coefficients, in zigzag order */
    uint32_t low_bit;
    bool refining;
} JpegScan;

/* Where each coefficient of the stream goes in a block. */
extern const uint8_t JPEG_ZIGZAG[64];

/* `counts` says how many codes have each length from 1 to 16. False if they do not fit. */
bool jpeg_build_code(JpegCode *code, const uint8_t counts[16], const uint8_t *symbols);

/* Decodes the data that starts at `*at`, and moves that to the next marker. */
bool jpeg_decode_scan(Jpeg *jpeg, const JpegScan *scan, size_t *at);

/* Dequantizes a block, and puts its inverse transform in the component's samples. */
typedef void JpegTransform(const JpegComponent *component, const int16_t *block, size_t x, size_t y);
DECLARE_VARIANTS(JpegTransform, jpeg_transform);

/* Turns the components into the image's pixels. */
typedef bool JpegFinish(const Jpeg *jpeg);
DECLARE_VARIANTS(JpegFinish, jpeg_finish);

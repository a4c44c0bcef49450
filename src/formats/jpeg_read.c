/* Reading JPEG: the marker segments (T.81, annex B). Exif orientation is ignored, as glTF asks. */
#include "formats/jpeg.h"
#include "math/scalar.h"
#include "simd/bytes.h"

enum {
    BASELINE = 0xc0,
    EXTENDED = 0xc1,
    PROGRESSIVE = 0xc2,
    HUFFMAN_TABLES = 0xc4,
    FIRST_RESTART = 0xd0,
    END_OF_IMAGE = 0xd9,
    START_OF_SCAN = 0xda,
    QUANTIZERS = 0xdb,
    RESTART_INTERVAL = 0xdd,
    JFIF = 0xe0,
    ADOBE = 0xee
};

enum { MAX_SCANS = 256 }; /* a few bytes of scan can touch every block; encoders write about ten */

typedef struct Reader {
    Jpeg jpeg;
    size_t at, scans;
    bool has_quantizer[4], has_jfif, has_adobe;
    uint8_t adobe_transform;
} Reader;

static bool read_quantizers(Reader *reader, Bytes segment)
{
    for (size_t at = 0; at < segment.size;) {
        size_t index = segment.data[at] & 15, size = 1 + (size_t)(segment.data[at] >> 4);
        if (index > 3 || size > 2 || segment.size - ++at < 64 * size)
            return image_refuse(reader->jpeg.file, "a quantization table is invalid");
        for (size_t i = 0; i < 64; i++, at += size)
            reader->jpeg.quantizers[index][JPEG_ZIGZAG[i]] =
                (uint16_t)(size == 1 ? segment.data[at] : load_big_endian_16(segment.data + at));
        reader->has_quantizer[index] = true;
    }
    return true;
}

static bool read_codes(Jpeg *jpeg, Bytes segment)
{
    for (size_t at = 0, count = 0; at < segment.size; at += 17 + count) {
        const uint8_t *table = segment.data + at;
        count = 0;
        for (size_t i = 1; i < size_min(17, segment.size - at); i++)
            count += table[i];
        if ((table[0] & 0xec) || count > 256 || segment.size - at < 17 + count ||
            !jpeg_build_code(&jpeg->codes[table[0] >> 4][table[0] & 3], table + 1, table + 17))
            return image_refuse(jpeg->file, "a Huffman table is invalid");
    }
    return true;
}

static bool lay_out_components(Jpeg *jpeg)
{
    size_t width = (size_t)jpeg->image->width, height = (size_t)jpeg->image->height;
    jpeg->units_across = groups_of(8 * jpeg->most_across, width);
    jpeg->units_down = groups_of(8 * jpeg->most_down, height);
    if (width * height / 64 / 8 / 4 > jpeg->file->bytes.size) /* a block takes a bit at least */
        return image_refuse(jpeg->file, "the file is too short for the image");
    for (JpegComponent *c = jpeg->components; c < jpeg->components + jpeg->component_count; c++) {
        if (jpeg->most_across % c->across || jpeg->most_down % c->down)
            return image_refuse(jpeg->file, "subsampling by a fraction is not supported");
        c->width = groups_of(jpeg->most_across / c->across, width);
        c->height = groups_of(jpeg->most_down / c->down, height);
        c->stride = jpeg->units_across * c->across;
        size_t blocks = c->stride * jpeg->units_down * c->down;
        if (!(c->samples = ARENA_RAW(jpeg->file->scratch, uint8_t, 64 * (blocks + 1))))
            return false;
        if (jpeg->progressive && (!(c->coefficients = ARENA_NEW(jpeg->file->scratch, int16_t, 64 * blocks)) ||
                                  !(c->nonzero = ARENA_NEW(jpeg->file->scratch, uint64_t, blocks))))
            return false;
    }
    return true;
}

static bool read_frame(Jpeg *jpeg, Bytes segment)
{
    size_t count = segment.size > 5 ? segment.data[5] : 0;
    if (jpeg->component_count || count == 0 || segment.size != 6 + 3 * count)
        return image_refuse(jpeg->file, "the frame header is invalid");
    if (segment.data[0] != 8 || count == 2 || count > JPEG_MAX_COMPONENTS)
        return image_refuse(jpeg->file, "only JPEG with 1, 3 or 4 components of 8 bits is supported");
    *jpeg->image = (Image){.channels = count == 1 ? 1 : 3, .type = OMBRA_U8};
    jpeg->component_count = count;
    jpeg->most_across = jpeg->most_down = 1;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = segment.data + 6 + 3 * i;
        size_t across = count == 1 ? 1 : entry[1] >> 4, down = count == 1 ? 1 : entry[1] & 15;
        if (across < 1 || across > 4 || down < 1 || down > 4 || entry[2] > 3)
            return image_refuse(jpeg->file, "the frame header is invalid");
        jpeg->components[i] =
            (JpegComponent){.id = entry[0], .quantizer_index = entry[2], .across = across, .down = down};
        jpeg->most_across = across > jpeg->most_across ? across : jpeg->most_across;
        jpeg->most_down = down > jpeg->most_down ? down : jpeg->most_down;
    }
    return image_set_size(jpeg->file, load_big_endian_16(segment.data + 3),
                          load_big_endian_16(segment.data + 1), jpeg->image) &&
           lay_out_components(jpeg);
}

/* Components come in the frame's order, which also tells apart those that an encoder gave one id. */
static bool add_scan_component(Reader *reader, JpegScan *scan, uint8_t id, uint8_t code_indices)
{
    Jpeg *jpeg = &reader->jpeg;
    size_t n = scan->component_count++;
    JpegComponent *c = n ? scan->components[n - 1] + 1 : jpeg->components;
    while (c < jpeg->components + jpeg->component_count && c->id != id)
        c++;
    if (c == jpeg->components + jpeg->component_count || (code_indices & 0xcc))
        return image_refuse(jpeg->file, "a scan names a component or a table that does not exist");
    scan->components[n] = c;
    scan->dc[n] = &jpeg->codes[0][code_indices >> 4];
    scan->ac[n] = &jpeg->codes[1][code_indices & 3];
    bool starts = scan->first == 0 && !scan->refining;
    if ((starts && !scan->dc[n]->defined) || (scan->last > 0 && !scan->ac[n]->defined))
        return image_refuse(jpeg->file, "a Huffman table is missing");
    if (!reader->has_quantizer[c->quantizer_index])
        return image_refuse(jpeg->file, "a quantization table is missing");
    if (starts == c->scanned)
        return image_refuse(jpeg->file, "the scans are out of order");
    if (starts)
        memcpy(c->quantizer, jpeg->quantizers[c->quantizer_index], sizeof c->quantizer);
    c->scanned = true;
    return true;
}

static bool read_scan(Reader *reader, Bytes segment)
{
    Jpeg *jpeg = &reader->jpeg;
    size_t count = segment.size ? segment.data[0] : 0;
    if (count < 1 || count > jpeg->component_count || segment.size != 4 + 2 * count)
        return image_refuse(jpeg->file, "a scan header is invalid");
    if (++reader->scans > MAX_SCANS)
        return fail(jpeg->file->context, "%s: past the limit of %d scans", jpeg->file->name, MAX_SCANS);
    JpegScan scan = {.last = 63};
    if (jpeg->progressive) {
        const uint8_t *band = segment.data + 1 + 2 * count;
        scan =
            (JpegScan){.first = band[0], .last = band[1], .low_bit = band[2] & 15, .refining = band[2] > 15};
        bool legal =
            scan.first == 0 ? scan.last == 0 : scan.first <= scan.last && scan.last < 64 && count == 1;
        if (!legal || scan.low_bit > 13)
            return image_refuse(jpeg->file, "a scan header is invalid");
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_scan_component(reader, &scan, segment.data[1 + 2 * i], segment.data[2 + 2 * i]))
            return false;
    }
    return jpeg_decode_scan(jpeg, &scan, &reader->at);
}

static bool read_segment(Reader *reader, uint8_t marker, Bytes segment)
{
    Jpeg *jpeg = &reader->jpeg;
    if (marker == BASELINE || marker == EXTENDED || marker == PROGRESSIVE) {
        jpeg->progressive = marker == PROGRESSIVE;
        return read_frame(jpeg, segment);
    }
    if (marker == HUFFMAN_TABLES)
        return read_codes(jpeg, segment);
    if (marker == QUANTIZERS)
        return read_quantizers(reader, segment);
    if (marker == START_OF_SCAN)
        return read_scan(reader, segment);
    if ((marker & 0xf0) == BASELINE)
        return image_refuse(jpeg->file, "lossless, hierarchical and arithmetic-coded JPEG are not supported");
    if (marker == RESTART_INTERVAL && segment.size >= 2)
        jpeg->restart_interval = load_big_endian_16(segment.data);
    if (marker == JFIF && segment.size >= 14 && memcmp(segment.data, "JFIF", 5) == 0)
        reader->has_jfif = true;
    if (marker == ADOBE && segment.size >= 12 && memcmp(segment.data, "Adobe", 5) == 0) {
        reader->has_adobe = true;
        reader->adobe_transform = segment.data[11];
    }
    return true;
}

static bool read_segments(Reader *reader)
{
    Bytes bytes = reader->jpeg.file->bytes;
    while (reader->at + 2 <= bytes.size) {
        const uint8_t *start = bytes.data + reader->at;
        if (start[0] == 0xff && start[1] == END_OF_IMAGE)
            return true;
        /* Padding, and markers that have no segment. */
        if (start[0] != 0xff || start[1] == 0xff || start[1] <= 1 ||
            (start[1] >= FIRST_RESTART && start[1] < END_OF_IMAGE)) {
            reader->at++;
            continue;
        }
        size_t left = bytes.size - reader->at - 2,
               size = left >= 2 ? load_big_endian_16(start + 2) : SIZE_MAX;
        if (size > left)
            break;
        if (size < 2)
            return image_refuse(reader->jpeg.file, "a segment's length is invalid");
        reader->at += 2 + size;
        if (!read_segment(reader, start[1], (Bytes){start + 4, size - 2}))
            return false;
    }
    return image_refuse(reader->jpeg.file, "the file ends early");
}

/* T.81 leaves colour to conventions: JFIF's, then Adobe's, then the components' names. */
static JpegColors color_convention(const Reader *reader)
{
    const JpegComponent *c = reader->jpeg.components;
    if (reader->jpeg.component_count != 3)
        return reader->jpeg.component_count == 1 ? JPEG_GREY
               : reader->adobe_transform         ? JPEG_YCCK
                                                 : JPEG_CMYK;
    bool rgb =
        reader->has_adobe ? !reader->adobe_transform : c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B';
    return rgb && !reader->has_jfif ? JPEG_RGB : JPEG_YCC;
}

bool jpeg_decode(const ImageFile *file, Image *image)
{
    Reader *reader = ARENA_NEW(file->scratch, Reader, 1);
    if (!reader)
        return false;
    Jpeg *jpeg = &reader->jpeg;
    jpeg->file = file;
    jpeg->image = image;
    jpeg->scan_bytes.context = jpeg->scan_starts.context = file->context;
    bool ok = read_segments(reader);
    buffer_free(&jpeg->scan_bytes);
    buffer_free(&jpeg->scan_starts);
    if (!ok)
        return false;
    for (size_t i = 0; i == 0 || i < jpeg->component_count; i++) {
        if (!jpeg->components[i].scanned)
            return image_refuse(file, "a component has no image data");
    }
    jpeg->colors = color_convention(reader);
    image->pixels = arena_allocate(file->arena, image_size(image), 1);
    return image->pixels && PICK_VARIANT(file->context->desc.isa, jpeg_finish)(jpeg);
}

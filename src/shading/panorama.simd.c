/* Blurs a sky by the GGX lobe: the first half of the split sum (Karis 2013).
 *
 * It is a convolution, not a sampling, so a bright sun leaves no fireflies. All the texels of a row have the
 * same kernel but for a shift, so it takes only loads and multiplications. The lobe's long tail is cut into
 * rings, and each is convolved at the coarsest stage of a pyramid that resolves it. */
#include "shading/panorama.h"

#include "base/jobs.h"
#include "simd/lanes.h"

static const float BRIGHTEST = 1e20f;

static bool new_panorama(Arena *arena, int stage, size_t copies, Panorama *panorama)
{
    int width = WIDEST_PANORAMA >> stage;
    size_t pitch = copies * 3 * (size_t)width;
    *panorama = (Panorama){ARENA_RAW(arena, float, pitch *(size_t)width / 2), width, width / 2, pitch};
    return panorama->rgb != NULL;
}

/* ---- Resizing, with a tent filter: it keeps a sun's energy and its centre ---- */

typedef struct Tent {
    float centre, per_radius;
    int first, last;
} Tent;

static inline Tent tent_over(int texel, int to_size, int from_size)
{
    float ratio = (float)from_size / (float)to_size, radius = ratio > 1 ? ratio : 1;
    float centre = ((float)texel + 0.5f) * ratio - 0.5f;
    return (Tent){centre, 1 / radius, (int)floorf(centre - radius) + 1, (int)ceilf(centre + radius) - 1};
}

static inline float tent_at(Tent tent, int texel)
{
    return 1 - fabsf((float)texel - tent.centre) * tent.per_radius;
}

/* Leaves out what no sky can hold: NaN, infinity and negative light. */
static void add_row(float *sum, const float *row, int count, float weight)
{
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        v_store(sum + i, v_load(sum + i) + v_clamp(v_load(row + i), 0.0f, BRIGHTEST) * weight);
    for (; i < count; i++)
        sum[i] += (float)real_clamp(row[i], 0, BRIGHTEST) * weight;
}

/* Row `y` of `from` at the size of `to`. `mixed` has room for one of its own rows. */
static void resize_row(const Panorama *from, const Panorama *to, int y, float *mixed)
{
    Tent down = tent_over(y, to->height, from->height);
    float total = 0, *out = panorama_row(to, y);
    memset(mixed, 0, 3 * (size_t)from->width * sizeof *mixed);
    for (int row = int_max(down.first, 0); row <= int_min(down.last, from->height - 1); row++) {
        double area = from->height > to->height ? sin_degrees(panorama_polar_degrees(from, row)) : 1;
        float weight = tent_at(down, row) * (float)area;
        add_row(mixed, panorama_row(from, row), 3 * from->width, weight);
        total += weight;
    }
    for (int x = 0; x < to->width; x++, out += 3) {
        Tent across = tent_over(x, to->width, from->width);
        float r = 0, g = 0, b = 0, sum = 0;
        for (int i = across.first; i <= across.last; i++) {
            ptrdiff_t wrapped = i < 0 ? i + from->width : i >= from->width ? i - from->width : i;
            float weight = tent_at(across, i);
            r += mixed[3 * wrapped] * weight;
            g += mixed[3 * wrapped + 1] * weight;
            b += mixed[3 * wrapped + 2] * weight;
            sum += weight;
        }
        float scale = 1 / (sum * total);
        out[0] = r * scale;
        out[1] = g * scale;
        out[2] = b * scale;
    }
}

typedef struct Resizing {
    const Panorama *from, *to;
    float *mixed; /* a row for each worker */
    size_t mixed_pitch;
} Resizing;

static void make_pyramid_row(void *data, size_t y, int worker)
{
    const Resizing *job = data;
    resize_row(job->from, job->to, (int)y, job->mixed + (size_t)worker * job->mixed_pitch);
    float *row = panorama_row(job->to, (int)y);
    memcpy(row + job->to->pitch / 2, row, job->to->pitch / 2 * sizeof *row);
}

bool build_pyramid(Arena *arena, const Panorama *image, Pyramid *pyramid)
{
    pyramid->first = 0;
    while (pyramid->first < PYRAMID_STAGES - 2 && WIDEST_PANORAMA >> (pyramid->first + 1) >= 2 * image->width)
        pyramid->first++;
    Resizing job = {.from = image, .mixed_pitch = 3 * (size_t)int_max(image->width, WIDEST_PANORAMA)};
    job.mixed = ARENA_RAW(arena, float, job.mixed_pitch *(size_t)arena->context->desc.threads);
    for (int stage = pyramid->first; stage < PYRAMID_STAGES; stage++, job.from = job.to) {
        job.to = &pyramid->stages[stage];
        if (!job.mixed || !new_panorama(arena, stage, 2, &pyramid->stages[stage]) ||
            !parallel_for(arena->context, (size_t)job.to->height, make_pyramid_row, &job))
            return false;
    }
    return true;
}

/* ---- One ring of the lobe ---- */

enum { RING_TEXELS = 6 };

typedef struct Ring {
    const Panorama *sky;
    float alpha2;
    float inner, outer; /* as chords of the unit sphere; it fades in and out over the second half of each */
    Panorama beyond, blurred;    /* the mean of the sky over the wider rings, and over those and this one */
    float weight_beyond, weight; /* how much of the lobe each of them stands for */
    float chords2[WIDEST_PANORAMA / 2 + 1]; /* squared, across n texels of a great circle */
    float sines[WIDEST_PANORAMA / 2 + 1];   /* the radius of row n */
} Ring;

static inline float fade_out(float chord, float end)
{
    float t = (float)real_clamp(2 - 2 * chord / end, 0, 1);
    return t * t * (3 - 2 * t);
}

/* D (n.l) with n = v, less constant factors, for a light whose direction is a chord away from n. */
static inline float ring_at(const Ring *ring, float chord2)
{
    float chord = sqrtf(chord2), spread = ring->alpha2 + (1 - ring->alpha2) * chord2 / 4;
    float share = fade_out(chord, ring->outer) - (ring->inner > 0 ? fade_out(chord, ring->inner) : 0);
    return share * (1 - chord2 / 2) / (spread * spread);
}

/* out[x] += the sum over d of weights[d] x (row[x + d] + row[x - d]) */
static void convolve_row(const float *row, ptrdiff_t length, const float *weights, ptrdiff_t count,
                         float *out)
{
    enum { AT_ONCE = 3 * NARROWEST_PANORAMA / MAX_LANES };
    for (ptrdiff_t x = 0; x < length; x += (ptrdiff_t)AT_ONCE * LANES) {
        vfloat sums[AT_ONCE] = {0};
        for (ptrdiff_t d = 0; d < count; d++) {
            const float *east = row + x + 3 * d, *west = row + length + x - 3 * d;
            UNROLLED
            for (ptrdiff_t i = 0; i < AT_ONCE; i++)
                sums[i] += (v_load(east + i * LANES) + v_load(west + i * LANES)) * weights[d];
        }
        UNROLLED
        for (ptrdiff_t i = 0; i < AT_ONCE; i++)
            v_store(out + x + i * LANES, v_load(out + x + i * LANES) + sums[i]);
    }
}

static void add_ring_to_row(void *data, size_t index, int worker)
{
    (void)worker;
    Ring *ring = data;
    const Panorama *sky = ring->sky;
    int y = (int)index, length = 3 * sky->width, half = sky->width / 2;
    float sum[3 * WIDEST_PANORAMA] = {0}, weights[WIDEST_PANORAMA / 2 + 1], total = ring->weight_beyond;
    float *out = panorama_row(&ring->blurred, y), texel = (float)(2 * PI) / (float)sky->width;
    if (ring->beyond.rgb) {
        float mixed[3 * WIDEST_PANORAMA / 2];
        resize_row(&ring->beyond, &ring->blurred, y, mixed);
        add_row(sum, out, length, total);
    }
    float farthest2 = (float)real_min(ring->outer * ring->outer, 2);
    for (int row = 0; row < sky->height; row++) {
        /* The haversine formula. */
        float down = ring->chords2[row > y ? row - y : y - row], along = ring->sines[y] * ring->sines[row];
        int count = 0;
        for (float chord2; count <= half && (chord2 = down + along * ring->chords2[count]) < farthest2;
             count++) {
            float sides = count == 0 || count == half ? 0.5f : 1; /* east and west are then one texel */
            weights[count] = ring_at(ring, chord2) * (ring->sines[row] * texel * texel * sides);
            total += 2 * weights[count];
        }
        if (count)
            convolve_row(panorama_row(sky, row), length, weights, count, sum);
    }
    for (int i = 0; i < length; i += LANES)
        v_store(out + i, v_load(sum + i) * (1 / total));
    if (y == sky->height / 2)
        ring->weight = total;
}

bool blur_by_lobe(Arena *arena, const Pyramid *pyramid, int stage, float roughness, Panorama *blurred)
{
    Ring ring = {.alpha2 = (roughness * roughness) * (roughness * roughness), .outer = INFINITY};
    for (int at = PYRAMID_STAGES - 1; at >= stage; at--) {
        const Panorama *sky = ring.sky = &pyramid->stages[at];
        ring.inner = at == stage ? 0 : (float)(RING_TEXELS * PI / sky->width);
        for (int n = 0; n <= sky->height; n++) {
            ring.chords2[n] = (float)(2 - 2 * cos_degrees(360.0 * n / sky->width));
            ring.sines[n] = (float)sin_degrees(panorama_polar_degrees(sky, n));
        }
        if (!new_panorama(arena, at, 1, &ring.blurred) ||
            !parallel_for(arena->context, (size_t)sky->height, add_ring_to_row, &ring))
            return false;
        ring.beyond = *blurred = ring.blurred;
        ring.weight_beyond = ring.weight;
        ring.outer = ring.inner;
    }
    return true;
}

/* A sky's irradiance in nine spherical harmonics (Ramamoorthi and Hanrahan 2001).
 *
 * Nine cannot follow a sun: they ring, which lights the side of an object that faces away from it and
 * blackens a band around that. So a sun is first taken out of the image, and kept as a direction and a
 * colour. */
#include "shading/panorama.h"

static const double SUN_LEAST_TIMES_MEAN = 16, SUN_WIDEST_DEGREES = 10;

typedef struct Texel {
    Vec3 direction, radiance;
    double solid_angle;
} Texel;

/* Walks over a panorama's texels. */
typedef struct Walk {
    const Panorama *panorama;
    double cosines[WIDEST_PANORAMA], sines[WIDEST_PANORAMA]; /* of the longitudes */
    double heights[WIDEST_PANORAMA / 2], radii[WIDEST_PANORAMA / 2];
    int count;
} Walk;

static void begin_walk(Walk *walk, const Panorama *panorama)
{
    walk->panorama = panorama;
    walk->count = panorama->width * panorama->height;
    for (int x = 0; x < panorama->width; x++) {
        double longitude = 360 * (x + 0.5) / panorama->width - 180;
        walk->cosines[x] = cos_degrees(longitude);
        walk->sines[x] = sin_degrees(longitude);
    }
    for (int y = 0; y < panorama->height; y++) {
        walk->heights[y] = cos_degrees(panorama_polar_degrees(panorama, y));
        walk->radii[y] = sin_degrees(panorama_polar_degrees(panorama, y));
    }
}

static Texel texel_of(const Walk *walk, int number)
{
    int x = number % walk->panorama->width, y = number / walk->panorama->width;
    const float *rgb = panorama_row(walk->panorama, y) + (ptrdiff_t)3 * x;
    double radius = walk->radii[y];
    return (Texel){{radius * walk->cosines[x], walk->heights[y], radius * walk->sines[x]},
                   {rgb[0], rgb[1], rgb[2]},
                   radius * 4 * PI * walk->radii[0] / walk->panorama->width};
}

static double brightness(Vec3 color)
{
    return (color.x + color.y + color.z) / 3;
}

/* The sun is what exceeds `threshold` around the brightest texel. */
typedef struct Sun {
    Vec3 direction;
    double threshold;
} Sun;

static Sun find_sun(const Walk *walk)
{
    Texel brightest = texel_of(walk, 0);
    double sum = 0;
    for (int i = 0; i < walk->count; i++) {
        Texel texel = texel_of(walk, i);
        sum += brightness(texel.radiance) * texel.solid_angle;
        if (brightness(texel.radiance) > brightness(brightest.radiance))
            brightest = texel;
    }
    return (Sun){brightest.direction, SUN_LEAST_TIMES_MEAN * sum / (4 * PI)};
}

/* For each function of the basis: the cosine lobe's factor for its band (1, 2/3, 1/4), over the integral of
 * its square. */
static void add_to_harmonics(Vec3 *harmonics, Vec3 d, Vec3 light)
{
    static const double scales[SKY_HARMONICS] = {1,        2,        2,         2,       15.0 / 4,
                                                 15.0 / 4, 15.0 / 4, 15.0 / 16, 5.0 / 16};
    double xx = d.x * d.x, zz = d.z * d.z;
    const double basis[SKY_HARMONICS] = {
        1, d.x, d.y, d.z, d.x * d.y, d.y * d.z, d.z * d.x, xx - zz, 2 * d.y * d.y - xx - zz};
    for (int k = 0; k < SKY_HARMONICS; k++)
        harmonics[k] = vec3_step(harmonics[k], light, basis[k] * scales[k] / (4 * PI));
}

SkyIrradiance irradiance_of_panorama(const Panorama *panorama)
{
    Walk walk = {0};
    begin_walk(&walk, panorama);
    Sun sun = find_sun(&walk);
    double least_cosine = cos_degrees(SUN_WIDEST_DEGREES);
    Vec3 harmonics[SKY_HARMONICS] = {0}, sunlight = {0}, to_sun = {0};
    for (int i = 0; i < walk.count; i++) {
        Texel texel = texel_of(&walk, i);
        Vec3 light = vec3_scale(texel.radiance, texel.solid_angle);
        double bright = brightness(texel.radiance);
        if (bright > sun.threshold && vec3_dot(texel.direction, sun.direction) > least_cosine) {
            Vec3 excess = vec3_scale(light, 1 - sun.threshold / bright);
            sunlight = vec3_add(sunlight, excess);
            to_sun = vec3_step(to_sun, texel.direction, brightness(excess));
            light = vec3_sub(light, excess);
        }
        add_to_harmonics(harmonics, texel.direction, light);
    }
    SkyIrradiance irradiance = {.sun = to_float3(vec3_scale(sunlight, 1 / PI)),
                                .to_sun = to_float3(vec3_normalize(to_sun))};
    for (int k = 0; k < SKY_HARMONICS; k++)
        irradiance.harmonics[k] = to_float3(harmonics[k]);
    return irradiance;
}

/* The fitted curves of the sky's reflection, against their integrals. */
#include "shading/packed_color.h"
#include "shading/sky.h"
#include "shading/split_sum.h"
#include "support/test.h"

static double smith(double cosine, double alpha2)
{
    return sqrt(cosine * cosine * (1 - alpha2) + alpha2);
}

/* Over the half vectors, spaced as GGX distributes them, and closer together in its tail. */
static void integrate_lobe(double n_v, double roughness, double *energy, double *grazing)
{
    enum { RINGS = 120, SECTORS = 32 };
    double alpha2 = pow(roughness, 4);
    *energy = *grazing = 0;
    for (int i = 0; i < RINGS; i++) {
        double rest = (i + 0.5) / RINGS, n_h = sqrt(rest * rest / (1 + (alpha2 - 1) * (1 - rest * rest)));
        for (int j = 0; j < SECTORS; j++) {
            double v_h = sqrt((1 - n_v * n_v) * (1 - n_h * n_h)) * cos(PI * (j + 0.5) / SECTORS) + n_v * n_h;
            double n_l = 2 * v_h * n_h - n_v;
            if (n_l <= 0)
                continue;
            double weight =
                4 * rest * n_l * v_h / n_h / (n_l * smith(n_v, alpha2) + n_v * smith(n_l, alpha2));
            *energy += weight / (RINGS * SECTORS);
            *grazing += weight / (RINGS * SECTORS) * pow(1 - v_h, 5);
        }
    }
    *grazing /= *energy;
}

TEST(the_split_sum_fits_follow_their_integrals)
{
    double error = 0;
    for (int i = 0; i < 400; i++) {
        double n_v = real_mix(0.04, 1, test_random()), roughness = real_mix(0.045, 1, test_random()), energy,
               grazing;
        integrate_lobe(n_v, roughness, &energy, &grazing);
        LobeIntegrals fit = lobe_integrals(v_splat((float)n_v), v_splat((float)roughness));
        CHECK_NEAR(1 - fit.lost[0], energy, 0.03);
        CHECK_NEAR(fit.grazing[0], grazing, 0.03);
        error += (fabs(1 - fit.lost[0] - energy) + fabs(fit.grazing[0] - grazing)) / 800;
    }
    CHECK(error < 0.005);
}

TEST(a_sky_gradient_is_blurred_by_the_lobes_mean_cosine)
{
    EyeSky sky = {.rise = {1, 1, 1}, .up = {0, 1, 0}};
    for (int i = 2; i <= 10; i++) {
        double alpha2 = pow(i / 10.0, 4), sum = 0, total = 0;
        for (int j = 0; j < 20000; j++) {
            double cosine = (j + 0.5) / 20000, weight = cosine / pow((1 + cosine) / 2 * (alpha2 - 1) + 1, 2);
            sum += weight * cosine;
            total += weight;
        }
        CHECK_NEAR(sky_radiance(&sky, v3_splat(sky.up), v_splat((float)i / 10)).x[0], sum / total, 0.01);
    }
}

TEST(a_packed_sky_color_keeps_thirteen_bits)
{
    vint words[2];
    pack_color(v3_splat((Float3){1234.567f, 1e-7f, 0.7071f}), words);
    vfloat3 color = unpack_color(words);
    CHECK_NEAR(color.x[0] / 1234.567f, 1, 1.0 / 8192);
    CHECK_NEAR(color.y[0] / 1e-7f, 1, 1.0 / 8192);
    CHECK_NEAR(color.z[0] / 0.7071f, 1, 1.0 / 8192);
    pack_color(v3_splat((Float3){NAN, -1, INFINITY}), words);
    color = unpack_color(words);
    CHECK(color.x[0] == 0 && color.y[0] == 0 && isfinite(color.z[0]));
}

TEST(the_sky_arctangent_is_right_all_round)
{
    for (int i = -499; i <= 500; i++) {
        double angle = 2 * PI * i / 1000;
        CHECK_NEAR(v_atan2_turns(v_splat((float)sin(angle)), v_splat((float)cos(angle)))[0], i / 1000.0,
                   2.5e-6);
    }
}

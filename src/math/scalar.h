/* Elementary functions with the same bits on every machine. libm's differ between C libraries, so nothing on
 * the way to a pixel may call them; only its exact ones (sqrt, floor, fabs, ldexp, frexp, fmod) are safe. */
#pragma once

#include <math.h>
#include <stddef.h>

#define PI 3.14159265358979323846

/* Exact at multiples of 90 degrees. */
double sin_degrees(double degrees);
double cos_degrees(double degrees);
double tan_degrees(double degrees);
double atan2_degrees(double y, double x);
double acos_degrees(double x);

double real_exp2(double x);
double real_log2(double x);              /* x > 0 */
double real_pow(double x, double power); /* 0 for x <= 0, but x^0 = 1 */

/* IEC 61966-2-1, on [0, 1]. */
double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

static inline double real_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double real_max(double a, double b)
{
    return a > b ? a : b;
}

/* NaN gives `low`. */
static inline double real_clamp(double x, double low, double high)
{
    return real_min(real_max(x, low), high);
}

static inline double real_mix(double a, double b, double t)
{
    return a + (b - a) * t;
}

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

static inline int int_clamp(int x, int low, int high)
{
    return int_min(int_max(x, low), high);
}

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many groups of `size` hold `count` things. */
static inline size_t groups_of(size_t size, size_t count)
{
    return (count + size - 1) / size;
}

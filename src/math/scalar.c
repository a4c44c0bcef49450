#include "math/scalar.h"

static const double LN_2 = 0.69314718055994530942;

/* sin(degrees + 90 quarters): the Taylor series of sine or cosine within 45 degrees of a right angle. */
static double shifted_sine(double degrees, int quarters)
{
    if (!isfinite(degrees))
        return NAN;
    double within_turn = fmod(degrees, 360), nearest = floor(within_turn / 90 + 0.5);
    double x = (within_turn - 90 * nearest) * (PI / 180);
    int quadrant = ((int)nearest + quarters + 8) % 4, odd = quadrant % 2;
    double sum = 1;
    for (int n = 17 - odd; n > 1; n -= 2)
        sum = 1 - sum * (x * x / (n * (n - 1)));
    sum *= odd ? 1 : x;
    return quadrant < 2 ? sum : 0 - sum;
}

double sin_degrees(double degrees)
{
    return shifted_sine(degrees, 0);
}

double cos_degrees(double degrees)
{
    return shifted_sine(degrees, 1);
}

double tan_degrees(double degrees)
{
    return sin_degrees(degrees) / cos_degrees(degrees);
}

/* x + s x^3 / 3 + s^2 x^5 / 5 + ...: atan for s = -1, atanh for s = 1. For |x| < 0.2. */
static double odd_series(double x, double s)
{
    double sum = 0;
    for (int n = 23; n > 0; n -= 2)
        sum = 1.0 / n + s * x * x * sum;
    return x * sum;
}

double atan2_degrees(double y, double x)
{
    double low = real_min(fabs(x), fabs(y)), high = real_max(fabs(x), fabs(y));
    double t = high > 0 ? low / high : 0;
    for (int halving = 0; halving < 2; halving++)
        t /= 1 + sqrt(1 + t * t);
    double angle = 4 * odd_series(t, -1) * (180 / PI);
    angle = fabs(y) > fabs(x) ? 90 - angle : angle;
    angle = x < 0 ? 180 - angle : angle;
    return y < 0 ? -angle : angle;
}

double acos_degrees(double x)
{
    x = real_clamp(x, -1, 1);
    return atan2_degrees(sqrt((1 - x) * (1 + x)), x);
}

double real_exp2(double x)
{
    x = real_clamp(x, -1100, 1100);
    double whole = floor(x + 0.5), rest = (x - whole) * LN_2, sum = 1;
    for (int n = 14; n > 0; n--)
        sum = 1 + sum * (rest / n);
    return ldexp(sum, (int)whole);
}

double real_log2(double x)
{
    int exponent;
    double m = frexp(x, &exponent);
    if (m < 0.70710678118654752) {
        m *= 2;
        exponent--;
    }
    return exponent + 2 * odd_series((m - 1) / (m + 1), 1) / LN_2; /* ln m = 2 atanh((m - 1) / (m + 1)) */
}

double real_pow(double x, double power)
{
    if (power == 0)
        return 1;
    return x > 0 ? real_exp2(power * real_log2(x)) : 0;
}

double srgb_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : real_pow((encoded + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * real_pow(linear, 1 / 2.4) - 0.055;
}

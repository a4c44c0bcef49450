#include "formats/number.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 Wide;

enum {
    SHORT_DIGITS = 19, /* fit in 64 bits */
    WIDE_DIGITS = 38,  /* fit in 128 */
    EXACT_TENS = 22,   /* 10^22 is the last power that a double holds exactly */
    FIVES_A_STEP = 27  /* 5^27 < 2^63 */
};

static const double POWERS_OF_TEN[EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* bits x 2^exponent, with the top bit set; a little more than that if `inexact`. */
typedef struct Binary {
    Wide bits;
    int exponent;
    bool inexact;
} Binary;

static int leading_zeros(Wide x)
{
    return x >> 64 ? __builtin_clzll((uint64_t)(x >> 64)) : 64 + __builtin_clzll((uint64_t)x);
}

static uint64_t power_of_five(int power)
{
    uint64_t result = 1;
    for (uint64_t square = 5; power; power >>= 1, square *= square)
        result *= power & 1 ? square : 1;
    return result;
}

static Binary multiply(Binary x, uint64_t factor)
{
    Wide low = (Wide)(uint64_t)x.bits * factor, high = (x.bits >> 64) * factor + (low >> 64);
    int shift = leading_zeros(high);
    Wide rest = (Wide)(uint64_t)low << shift;
    return (Binary){high << shift | rest >> 64, x.exponent + 64 - shift, x.inexact || (uint64_t)rest};
}

static Binary divide(Binary x, uint64_t divisor)
{
    Wide quotient = x.bits / divisor;
    int shift = leading_zeros(quotient);
    Wide rest = (x.bits - quotient * divisor) << shift, more = rest / divisor;
    return (Binary){quotient << shift | more, x.exponent - shift, x.inexact || rest != more * divisor};
}

/* To nearest, ties to even. */
static double round_to_double(Binary x)
{
    int dropped = x.exponent + 75 < -1074 ? -1074 - x.exponent : 75; /* a denormal keeps fewer than 53 bits */
    if (dropped > 128)
        return 0;
    uint64_t halves = (uint64_t)(x.bits >> (dropped - 1)), kept = halves >> 1;
    bool above_half = x.inexact || x.bits << (129 - dropped);
    kept += (halves & 1) && (above_half || (kept & 1));
    return ldexp((double)kept, x.exponent + dropped);
}

/* The digits in [text, end), skipping the point, times 10^tens. */
__attribute__((noinline)) static double convert_wide(const char *text, const char *end, int64_t tens)
{
    Binary x = {0};
    for (int count = 0; text < end; text++) {
        if (*text == '.')
            continue;
        if (count < WIDE_DIGITS) {
            x.bits = x.bits * 10 + (unsigned)(*text - '0');
            count += x.bits != 0;
        } else {
            x.inexact |= *text != '0';
            tens++;
        }
    }
    if (!x.bits || tens < -400)
        return 0;
    if (tens > 400)
        return INFINITY;
    int shift = leading_zeros(x.bits);
    x.bits <<= shift;
    x.exponent = (int)tens - shift; /* 10^n = 2^n x 5^n */
    for (int left = (int)(tens < 0 ? -tens : tens); left > 0; left -= FIVES_A_STEP) {
        uint64_t factor = power_of_five(left < FIVES_A_STEP ? left : FIVES_A_STEP);
        x = tens < 0 ? divide(x, factor) : multiply(x, factor);
    }
    return round_to_double(x);
}

static inline const char *read_digits(const char *text, const char *end, uint64_t *value)
{
    for (unsigned digit; text < end && (digit = (unsigned)(*text - '0')) < 10; text++)
        *value = *value * 10 + digit;
    return text;
}

/* `text` is at the e. If no digits follow, it is no part of the number. */
static const char *read_exponent(const char *text, const char *end, int64_t *tens)
{
    const char *first = text + 1, *at;
    bool negative = first < end && *first == '-';
    first += first < end && (*first == '-' || *first == '+');
    int64_t value = 0;
    for (at = first; at < end && *at >= '0' && *at <= '9'; at++)
        value = value < INT64_MAX / 100 ? value * 10 + (*at - '0') : value;
    *tens += negative ? -value : value;
    return at > first ? at : text;
}

const char *number_parse(const char *text, const char *end, double *number)
{
    if (text >= end)
        return NULL;
    bool negative = *text == '-';
    text += negative | (*text == '+');
    uint64_t digits = 0;
    const char *at = read_digits(text, end, &digits);
    ptrdiff_t count = at - text;
    int64_t tens = 0;
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = read_digits(fraction, end, &digits);
        count += at - fraction;
        tens = fraction - at;
    }
    if (count == 0)
        return NULL;
    const char *digits_end = at;
    if (at < end && (*at == 'e' || *at == 'E'))
        at = read_exponent(at, end, &tens);

    /* With both operands exact, one operation rounds correctly (Clinger 1990). */
    double size;
    if (count > SHORT_DIGITS || digits >> 53 || tens < -EXACT_TENS || tens > EXACT_TENS)
        size = convert_wide(text, digits_end, tens);
    else if (tens <= 0)
        size = (double)(int64_t)digits / POWERS_OF_TEN[-tens];
    else
        size = (double)(int64_t)digits * POWERS_OF_TEN[tens];
    *number = copysign(size, -(double)negative + 0.5); /* signs are random, so a branch would mispredict */
    return at;
}

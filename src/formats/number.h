/* Decimal text to numbers, the same in every locale and C library. */
#pragma once

/* Reads [+-]digits[.digits][e[+-]digits] from [text, end), with digits on either side of the point optional.
 * Returns the first byte after it, or NULL if there is no number. One that is too large gives infinity.
 * The result is the double nearest to the first 38 significant digits. */
const char *number_parse(const char *text, const char *end, double *number);

/* 0 to 15, or -1 for any other character. */
static inline int hex_digit(char character)
{
    int lower = character | 0x20;
    if (character >= '0' && character <= '9')
        return character - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

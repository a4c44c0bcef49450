/* Decimal text to numbers, the same in every locale and C library. */
#pragma once

/* Reads [+-]digits[.digits][e[+-]digits] from [text, end), with digits on either side of the point optional.
 * Returns the first byte after it, or NULL if there is no number. One that is too large gives infinity. */
const char *number_parse(const char *text, const char *end, double *number);

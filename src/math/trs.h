/* Translation, rotation and scale: a map in the form that can be interpolated. */
#pragma once

#include "math/affine.h"

typedef struct Trs {
    double translation[3];
    double rotation[4]; /* a quaternion x, y, z, w of any length; zero is no rotation */
    double scale[3];
} Trs;

static inline Trs trs_identity(void)
{
    return (Trs){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
}

/* Scales, then rotates, then translates. */
Affine trs_to_affine(const Trs *trs);

/* The inverse, for a map without shear. A mirror goes into the scale along x. */
Trs trs_from_affine(const Affine *map);

/* From rotation `a` to rotation `b` the short way, at an even rate (Shoemake 1985). */
void quaternion_slerp(const double a[4], const double b[4], double t, double result[4]);

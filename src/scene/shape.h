/* The meshes of the built-in shapes. Objects share them, and stretch them to their own size. */
#pragma once

#include "scene/mesh.h"

typedef enum Shape { SHAPE_PLANE, SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_CAPSULE, SHAPE_TORUS } Shape;

/* A mesh that is 1 wide in x and z, about the origin. */
typedef struct ShapeForm {
    Shape shape;
    int segments;  /* around y; a multiple of 4, so that the mesh reaches its extents */
    double height; /* 1, except where stretching would spoil a round cap or tube */
} ShapeForm;

/* The form to stretch to `size`. Heights come in steps of about 1%, so that there are few forms. */
ShapeForm shape_form(Shape shape, Vec3 size, int segments);

/* What its mesh will have, so that a scene past the limit is refused before any is made. */
uint32_t shape_triangle_count(ShapeForm form);

/* Indexed, with normals and UVs, and prepared. */
bool shape_mesh(Arena *arena, ShapeForm form, Mesh *mesh);

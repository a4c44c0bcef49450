/* The rasterizer's back half: from triangles on screen to the samples that they cover. */
#pragma once

#include "raster/rasterize.h"
#include "simd/float3.h"

/* Vertices lie within this many pixels of the tile, which keeps the edge functions within 32 bits. */
enum { GUARD_BAND = 8000 };

/* A tile being drawn, and the cluster that it has come to. */
typedef struct Canvas {
    const RasterTarget *target;
    int width, height;
    const Instance *instance;
    bool both_sides, mirrored;
    bool direct; /* no hook wants the fragments, so they may go straight into the planes */
    Fragments fragments;
} Canvas;

/* A triangle in each lane: x and y in pixels from the tile's corner, on the subpixel grid, and z the depth.
 */
#define cover_triangles VARIANT(cover_triangles)
void cover_triangles(Canvas *canvas, const vfloat3 corners[3], vint triangle, vmask live);

/* Hands the waiting fragments to the target's hooks or its planes. */
#define flush_fragments VARIANT(flush_fragments)
void flush_fragments(Canvas *canvas);

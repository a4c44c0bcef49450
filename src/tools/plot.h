/* A line chart of a colour's channels, as SVG. */
#pragma once

#include "base/arena.h"

typedef struct PlotPoint {
    double x, rgb[3];
} PlotPoint;

typedef struct Plot {
    const char *title, *x_name, *y_name;
    const PlotPoint *points;
    int count;
} Plot;

/* Appends a whole file to `out`. */
bool plot_print(Arena *arena, const Plot *plot, Buffer *out);

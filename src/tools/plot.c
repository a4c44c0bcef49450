#include "tools/plot.h"

#include "formats/escape.h"
#include "math/scalar.h"

enum { WIDTH = 720, HEIGHT = 440, LEFT = 84, RIGHT = WIDTH - 32, TOP = 64, BOTTOM = HEIGHT - 56 };

/* Ticks at first x step, and `count` more after it. `start` and `end` are places in the picture. */
typedef struct Axis {
    double first, step, start, end;
    int count;
} Axis;

/* The step is 1, 2 or 5 times a power of ten. */
static Axis axis_over(double low, double high, double start, double end)
{
    if (high - low <= 1e-9 * fabs(high) + 1e-30)
        high = low + real_max(fabs(low), 1);
    double least = (high - low) / 8, step = 1e-31;
    while (10 * step < least)
        step *= 10;
    step *= least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10;
    double first = floor(low / step + 1e-6);
    return (Axis){first, step, start, end, (int)ceil(high / step - 1e-6 - first)};
}

static double place_on(Axis axis, double value)
{
    return real_mix(axis.start, axis.end, (value / axis.step - axis.first) / axis.count);
}

static void print_axes(Axis x, Axis y, Buffer *out)
{
    for (int i = 0; i <= x.count; i++) {
        double value = (x.first + i) * x.step, at = place_on(x, value);
        buffer_print(out,
                     "<path d='M%.1f %dV%d' stroke='#ddd'/>"
                     "<text x='%.1f' y='%d' text-anchor='middle'>%.10g</text>\n",
                     at, TOP, BOTTOM + 5, at, BOTTOM + 20, value);
    }
    for (int i = 0; i <= y.count; i++) {
        double value = (y.first + i) * y.step, at = place_on(y, value);
        buffer_print(
            out, "<path d='M%d %.1fH%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%.6g</text>\n",
            LEFT - 5, at, RIGHT, LEFT - 9, at + 4, value);
    }
    buffer_print(out, "<path d='M%d %dV%dH%d' fill='none' stroke='#444'/>\n", LEFT, TOP, BOTTOM, RIGHT);
}

/* Each is thinner than the last and has other dashes, so that all show where they coincide. */
static void print_channel(const Plot *plot, int channel, Axis x, Axis y, Buffer *out)
{
    static const char *const NAMES[] = {"red", "green", "blue"};
    static const char *const COLORS[] = {"#d1392e", "#1f9647", "#2a62d8"};
    static const char *const DASHES[] = {"none", "9 5", "3 4"};
    int key = RIGHT - 240 + 84 * channel;
    buffer_print(out, "<text x='%d' y='%d'>%s</text>\n", key + 34, TOP - 10, NAMES[channel]);
    buffer_print(out, "<g stroke='%s' fill='%s'><path fill='none' stroke-width='%g' stroke-dasharray='%s' ",
                 COLORS[channel], COLORS[channel], 2.5 - 0.4 * channel, DASHES[channel]);
    buffer_print(out, "d='M%d %dh28", key, TOP - 14);
    for (int i = 0; i < plot->count; i++)
        buffer_print(out, "%c%.1f %.1f", i ? 'L' : 'M', place_on(x, plot->points[i].x),
                     place_on(y, plot->points[i].rgb[channel]));
    buffer_print(out, "'/>\n");
    for (int i = 0; i < plot->count && plot->count <= 64; i++)
        buffer_print(out, "<circle cx='%.1f' cy='%.1f' r='%g'/>", place_on(x, plot->points[i].x),
                     place_on(y, plot->points[i].rgb[channel]), 3 - 0.8 * channel);
    buffer_print(out, "</g>\n");
}

bool plot_print(Arena *arena, const Plot *plot, Buffer *out)
{
    double left = INFINITY, right = -INFINITY, low = 0, high = 0;
    for (const PlotPoint *point = plot->points; point < plot->points + plot->count; point++) {
        left = real_min(point->x, left);
        right = real_max(point->x, right);
        for (int channel = 0; channel < 3; channel++) {
            low = real_min(point->rgb[channel], low);
            high = real_max(point->rgb[channel], high);
        }
    }
    Axis x = axis_over(left, right, LEFT, RIGHT), y = axis_over(low, high, BOTTOM, TOP);
    const char *title = escape(arena, OMBRA_TEXT_XML, plot->title);
    buffer_print(out,
                 "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
                 "font-family='sans-serif' font-size='13' fill='#222'>\n<title>%s</title>\n"
                 "<rect width='100%%' height='100%%' fill='#fff'/>\n"
                 "<text x='%d' y='28' font-size='16' font-weight='bold'>%s</text>\n",
                 WIDTH, HEIGHT, WIDTH, HEIGHT, title, LEFT, title);
    buffer_print(out, "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 14,
                 escape(arena, OMBRA_TEXT_XML, plot->x_name));
    buffer_print(out, "<text transform='translate(20 %d) rotate(-90)' text-anchor='middle'>%s</text>\n",
                 (TOP + BOTTOM) / 2, escape(arena, OMBRA_TEXT_XML, plot->y_name));
    print_axes(x, y, out);
    for (int channel = 0; channel < 3; channel++)
        print_channel(plot, channel, x, y, out);
    return buffer_print(out, "</svg>\n") && context_alive(arena->context);
}

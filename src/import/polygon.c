/* Ear clipping (Meisters 1975). Only a reflex corner can lie inside a would-be ear, and clipping one changes
 * only its neighbours. So the corners to test wait in a queue, and the reflex ones are found through a tree
 * of boxes over runs of the contour. */
#include "import/polygon.h"

/* A simple polygon needs one round. One that crosses itself has no right answer, and ends as a fan. */
enum { ROUNDS = 4 };

typedef struct Point {
    double x, y;
} Point;

typedef struct Rectangle {
    Point low, high;
} Rectangle;

typedef struct ContourNode {
    Point at;
    uint32_t before, after, next_waiting;
    bool waiting, clipped;
} ContourNode;

typedef struct Contour {
    ContourNode *nodes; /* anticlockwise */
    Rectangle *tree;    /* box i holds boxes 2i and 2i + 1; box count + i holds corner i, if it was reflex */
    uint32_t count, remaining, first_waiting, last_waiting, waiting_count;
    uint32_t *triangles;
} Contour;

Vec3 polygon_normal(Polygon polygon)
{
    Vec3 origin = polygon_corner(polygon, 0), normal = {0, 0, 0};
    for (uint32_t i = 2; i < polygon.count; i++)
        normal = vec3_add(normal, vec3_cross(vec3_sub(polygon_corner(polygon, i - 1), origin),
                                             vec3_sub(polygon_corner(polygon, i), origin)));
    return normal;
}

/* Positive if c lies to the left of the way from a to b. */
static double turn(Point a, Point b, Point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool same_point(Point a, Point b)
{
    return a.x == b.x && a.y == b.y;
}

static double turn_at(const Contour *contour, size_t corner)
{
    const ContourNode *node = &contour->nodes[corner];
    return turn(contour->nodes[node->before].at, node->at, contour->nodes[node->after].at);
}

static Rectangle rectangle_union(Rectangle a, Rectangle b)
{
    return (Rectangle){{real_min(a.low.x, b.low.x), real_min(a.low.y, b.low.y)},
                       {real_max(a.high.x, b.high.x), real_max(a.high.y, b.high.y)}};
}

/* The separating-axis test. */
static bool touches(Rectangle box, const Point ear[4], Rectangle ear_box)
{
    if (box.low.x > ear_box.high.x || box.high.x < ear_box.low.x || box.low.y > ear_box.high.y ||
        box.high.y < ear_box.low.y)
        return false;
    for (int i = 0; i < 3; i++) {
        Point leftmost = {ear[i + 1].y > ear[i].y ? box.low.x : box.high.x,
                          ear[i + 1].x > ear[i].x ? box.high.y : box.low.y};
        if (turn(ear[i], ear[i + 1], leftmost) < 0)
            return false;
    }
    return true;
}

/* A contour that reaches a hole along a slit visits some points twice, and those do not spoil an ear. */
static bool is_ear(const Contour *contour, uint32_t corner)
{
    const ContourNode *nodes = contour->nodes;
    Point a = nodes[nodes[corner].before].at, b = nodes[corner].at, c = nodes[nodes[corner].after].at;
    double area = turn(a, b, c);
    if (area <= 0) /* a repeated point or a spike can go */
        return area == 0 && (a.x - b.x) * (c.x - b.x) + (a.y - b.y) * (c.y - b.y) >= 0;
    Point ear[4] = {a, b, c, a};
    Rectangle ear_box =
        rectangle_union(rectangle_union((Rectangle){a, a}, (Rectangle){b, b}), (Rectangle){c, c});
    size_t stack[64] = {1};
    for (int top = 0; top >= 0;) {
        size_t box = stack[top--];
        if (!touches(contour->tree[box], ear, ear_box))
            continue;
        if (box < contour->count) {
            stack[++top] = 2 * box;
            stack[++top] = 2 * box + 1;
            continue;
        }
        const ContourNode *other = &nodes[box - contour->count];
        if (!other->clipped && turn_at(contour, box - contour->count) <= 0 && !same_point(other->at, a) &&
            !same_point(other->at, b) && !same_point(other->at, c))
            return false;
    }
    return true;
}

static void enqueue(Contour *contour, uint32_t corner)
{
    if (contour->nodes[corner].waiting || contour->nodes[corner].clipped)
        return;
    contour->nodes[corner].waiting = true;
    *(contour->waiting_count++ ? &contour->nodes[contour->last_waiting].next_waiting
                               : &contour->first_waiting) = corner;
    contour->last_waiting = corner;
}

static void clip(Contour *contour, uint32_t corner)
{
    ContourNode *node = &contour->nodes[corner];
    *contour->triangles++ = node->before;
    *contour->triangles++ = corner;
    *contour->triangles++ = node->after;
    contour->nodes[node->before].after = node->after;
    contour->nodes[node->after].before = node->before;
    node->clipped = true;
    contour->remaining--;
}

/* The corner after an ear waits for its next turn, so that triangles grow evenly and do not fan out. */
static bool clip_ears(Context *context, Contour *contour)
{
    for (uint32_t corner = 0; corner < contour->count; corner++)
        enqueue(contour, corner);
    for (uint32_t steps = 1, resting = UINT32_MAX; contour->waiting_count && contour->remaining > 3;
         steps++) {
        uint32_t corner = contour->first_waiting;
        ContourNode *node = &contour->nodes[corner];
        contour->first_waiting = node->next_waiting;
        contour->waiting_count--;
        node->waiting = false;
        if (corner == resting) {
            resting = UINT32_MAX;
            enqueue(contour, corner);
        } else if (is_ear(contour, corner)) {
            clip(contour, corner);
            enqueue(contour, node->before);
            enqueue(contour, resting = node->after);
        }
        if (steps % 1024 == 0 && !context_alive(context))
            return false;
    }
    return true;
}

/* Drops the coordinate along which the polygon faces most, which rounds nothing. */
static void flatten(Contour *contour, Polygon polygon, Vec3 normal)
{
    Vec3 size = vec3_abs(normal);
    int axis = size.x > real_max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    double side = (axis == 0 ? normal.x : axis == 1 ? normal.y : normal.z) < 0 ? -1 : 1;
    uint32_t count = polygon.count;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 p = polygon_corner(polygon, i);
        Point at = axis == 0 ? (Point){p.y, p.z} : axis == 1 ? (Point){p.z, p.x} : (Point){p.x, p.y};
        contour->nodes[i] = (ContourNode){
            .at = {at.x * side, at.y}, .before = (i + count - 1) % count, .after = (i + 1) % count};
    }
    for (size_t i = 0; i < count; i++) {
        Point at = contour->nodes[i].at;
        Rectangle none = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
        contour->tree[count + i] = turn_at(contour, i) <= 0 ? (Rectangle){at, at} : none;
    }
    for (size_t box = count - 1; box >= 1; box--)
        contour->tree[box] = rectangle_union(contour->tree[2 * box], contour->tree[2 * box + 1]);
}

static bool is_convex(Polygon polygon, Vec3 normal)
{
    Vec3 at = polygon_corner(polygon, polygon.count - 1);
    Vec3 in = vec3_sub(at, polygon_corner(polygon, polygon.count - 2));
    for (uint32_t i = 0; i < polygon.count; i++) {
        Vec3 out = vec3_sub(polygon_corner(polygon, i), at);
        if (vec3_dot(vec3_cross(in, out), normal) <= 0)
            return false;
        at = polygon_corner(polygon, i);
        in = out;
    }
    return true;
}

bool polygon_triangulate(Context *context, Polygon polygon, uint32_t *triangles)
{
    uint32_t count = polygon.count;
    Vec3 normal = count > 3 ? polygon_normal(polygon) : (Vec3){0, 0, 0};
    if (count == 3 || (count <= 5 && is_convex(polygon, normal))) {
        for (uint32_t i = 2; i < count; i++) {
            *triangles++ = 0;
            *triangles++ = i - 1;
            *triangles++ = i;
        }
        return true;
    }
    ContourNode *nodes = memory_allocate(context, count * (sizeof(ContourNode) + 2 * sizeof(Rectangle)));
    if (!nodes)
        return false;
    Contour contour = {.nodes = nodes,
                       .tree = (Rectangle *)(nodes + count),
                       .count = count,
                       .remaining = count,
                       .triangles = triangles};
    flatten(&contour, polygon, normal);
    bool ok = true;
    for (int round = 0; ok && round < ROUNDS && contour.remaining > 3; round++)
        ok = clip_ears(context, &contour);
    for (uint32_t corner = 0; contour.remaining > 2; corner++)
        if (!nodes[corner].clipped)
            clip(&contour, corner);
    memory_free(context, nodes);
    return ok;
}

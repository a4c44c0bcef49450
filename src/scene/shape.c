#include "scene/shape.h"

/* A point of the outline that is turned about y, from the top of the shape down its outside. */
typedef struct Ring {
    double radius, y, normal_out, normal_up, v;
    bool cap; /* on a flat end, where the image lies flat too */
} Ring;

static double keep_seven_bits(double x)
{
    int exponent;
    double mantissa = frexp(x, &exponent);
    return ldexp(floor(mantissa * 128 + 0.5) / 128, exponent);
}

ShapeForm shape_form(Shape shape, Vec3 size, int segments)
{
    double height = 1, proportion = size.y / real_min(size.x, size.z);
    if (shape == SHAPE_CAPSULE)
        height = keep_seven_bits(real_clamp(proportion, 1, 4096));
    if (shape == SHAPE_TORUS) /* from a half up, a round tube would leave no hole */
        height = keep_seven_bits(proportion < 0.498 ? real_max(proportion, 1.0 / 4096) : 1.0 / 3);
    return (ShapeForm){shape, shape <= SHAPE_BOX ? 0 : (segments + 3) / 4 * 4, height};
}

static bool reserve(Arena *arena, Mesh *mesh, size_t vertices, size_t triangles)
{
    *mesh = (Mesh){.indices = mesh_array(arena, triangles * 3, sizeof(uint32_t)),
                   .positions = mesh_array(arena, vertices, sizeof(Float3)),
                   .normals = mesh_array(arena, vertices, sizeof(Float3)),
                   .uvs = {mesh_array(arena, vertices, 2 * sizeof(float))}};
    return mesh->indices && mesh->positions && mesh->normals && mesh->uvs[0];
}

static void add_vertex(Mesh *mesh, Vec3 position, Vec3 normal, double u, double v)
{
    size_t index = mesh->vertex_count++;
    mesh->positions[index] = to_float3(vec3_add(position, (Vec3){0, 0, 0})); /* no -0 along a seam */
    mesh->normals[index] = to_float3(normal);
    mesh->uvs[0][2 * index] = (float)u;
    mesh->uvs[0][2 * index + 1] = (float)v;
}

static void add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t *corners = mesh->indices + (size_t)3 * mesh->triangle_count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

/* A unit square, `distance` along its normal, that shows the whole image. */
static void add_square(Mesh *mesh, Vec3 normal, Vec3 right, double distance)
{
    Vec3 down = vec3_cross(right, normal), centre = vec3_scale(normal, distance);
    uint32_t first = mesh->vertex_count;
    for (int v = 0; v < 2; v++)
        for (int u = 0; u < 2; u++)
            add_vertex(mesh, vec3_step(vec3_step(centre, right, u - 0.5), down, v - 0.5), normal, u, v);
    add_triangle(mesh, first, first + 2, first + 3);
    add_triangle(mesh, first, first + 3, first + 1);
}

static bool make_squares(Arena *arena, Shape shape, Mesh *mesh)
{
    static const Vec3 NORMAL_AND_RIGHT[6][2] = {{{0, 1, 0}, {1, 0, 0}},  {{0, -1, 0}, {1, 0, 0}},
                                                {{0, 0, 1}, {1, 0, 0}},  {{0, 0, -1}, {-1, 0, 0}},
                                                {{1, 0, 0}, {0, 0, -1}}, {{-1, 0, 0}, {0, 0, 1}}};
    size_t count = shape == SHAPE_BOX ? 6 : 1;
    if (!reserve(arena, mesh, 4 * count, 2 * count))
        return false;
    for (size_t i = 0; i < count; i++)
        add_square(mesh, NORMAL_AND_RIGHT[i][0], NORMAL_AND_RIGHT[i][1], shape == SHAPE_BOX ? 0.5 : 0);
    return true;
}

/* Two quarter circles with a straight part between them, which a sphere lacks. v follows the length. */
static int outline_capsule(ShapeForm form, Ring *rings)
{
    int quarter = form.segments / 4, count = 0;
    double straight = form.height - 1, length = PI / 2 + straight;
    for (int lower = 0; lower < 2; lower++) {
        for (int step = lower && straight == 0; step <= quarter; step++) {
            double angle = 90.0 * (lower * quarter + step) / quarter;
            double out = fabs(sin_degrees(angle)), up = cos_degrees(angle);
            rings[count++] = (Ring){out / 2, (up + (lower ? -straight : straight)) / 2,      out,
                                    up,      (angle * PI / 360 + lower * straight) / length, false};
        }
    }
    return count;
}

static int outline_cylinder(Ring *rings)
{
    static const Ring RINGS[] = {{0, 0.5, 0, 1, 0, true},     {0.5, 0.5, 0, 1, 0, true},
                                 {0.5, 0.5, 1, 0, 0, false},  {0.5, -0.5, 1, 0, 1, false},
                                 {0.5, -0.5, 0, -1, 1, true}, {0, -0.5, 0, -1, 1, true}};
    for (size_t i = 0; i < COUNT_OF(RINGS); i++)
        rings[i] = RINGS[i];
    return (int)COUNT_OF(RINGS);
}

static int tube_steps(ShapeForm form)
{
    return (form.segments / 2 + 3) / 4 * 4;
}

static int outline_torus(ShapeForm form, Ring *rings)
{
    int steps = tube_steps(form);
    double tube = form.height / 2;
    for (int step = 0; step <= steps; step++) {
        double angle = 360.0 * step / steps, out = -cos_degrees(angle), up = sin_degrees(angle);
        rings[step] = (Ring){0.5 - tube + tube * out, tube * up, out, up, angle / 360, false};
    }
    return steps + 1;
}

/* The middle of the image faces +z. */
static void add_ring(Mesh *mesh, const Ring *ring, int segments)
{
    for (int step = 0; step <= segments; step++) {
        double u = (double)step / segments, angle = 360.0 * step / segments - 180;
        double x = sin_degrees(angle), z = cos_degrees(angle);
        Vec3 position = {ring->radius * x, ring->y, ring->radius * z};
        add_vertex(mesh, position, (Vec3){ring->normal_out * x, ring->normal_up, ring->normal_out * z},
                   ring->cap ? 0.5 + position.x : u,
                   ring->cap ? 0.5 + position.z * ring->normal_up : ring->v);
    }
}

static bool make_round(Arena *arena, ShapeForm form, Mesh *mesh)
{
    size_t segments = (size_t)form.segments;
    Ring *rings = ARENA_NEW(arena, Ring, segments / 2 + 6);
    if (!rings)
        return false;
    size_t count = (size_t)(form.shape == SHAPE_CYLINDER ? outline_cylinder(rings)
                            : form.shape == SHAPE_TORUS  ? outline_torus(form, rings)
                                                         : outline_capsule(form, rings));
    if (!reserve(arena, mesh, count * (segments + 1), 2 * count * segments))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t lower = mesh->vertex_count, upper = lower - (uint32_t)segments - 1;
        add_ring(mesh, &rings[i], form.segments);
        if (i == 0 || rings[i].cap != rings[i - 1].cap)
            continue;
        for (uint32_t step = 0; step < segments; step++) {
            if (rings[i].radius > 0)
                add_triangle(mesh, upper + step, lower + step, lower + step + 1);
            if (rings[i - 1].radius > 0)
                add_triangle(mesh, upper + step, lower + step + 1, upper + step + 1);
        }
    }
    return true;
}

uint32_t shape_triangle_count(ShapeForm form)
{
    if (form.shape <= SHAPE_BOX)
        return form.shape == SHAPE_BOX ? 12 : 2;
    int bands = form.shape == SHAPE_CYLINDER ? 2 /* a band that ends on the axis counts as a half */
                : form.shape == SHAPE_TORUS  ? tube_steps(form)
                                             : form.segments / 2 - (form.height == 1);
    return (uint32_t)(2 * bands * form.segments);
}

bool shape_mesh(Arena *arena, ShapeForm form, Mesh *mesh)
{
    return (form.shape <= SHAPE_BOX ? make_squares(arena, form.shape, mesh)
                                    : make_round(arena, form, mesh)) &&
           mesh_prepare(arena, mesh);
}

#include "import/polygon.h"

#include "support/test.h"

/* The points run anticlockwise in the plane z = 0. Triangles whose unsigned areas add up to the polygon's
 * cover it exactly. `first` picks the first corner, and the way that the polygon faces. */
static void check_covered(const Vec3 *points, uint32_t count, uint32_t first)
{
    Vec3 *turned = ARENA_RAW(test_arena(), Vec3, count);
    uint32_t *indices = ARENA_RAW(test_arena(), uint32_t, count),
             *triangles = ARENA_RAW(test_arena(), uint32_t, 3 * (size_t)count);
    double wanted = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 p = points[i];
        wanted += vec3_cross(p, points[(i + 1) % count]).z;
        p.x *= first % 2 ? -1 : 1;
        turned[i] = first % 3 == 0 ? p : first % 3 == 1 ? (Vec3){0, p.x, p.y} : (Vec3){p.y, 0.25 * p.x, p.x};
        indices[i] = (i + first / 6) % count;
    }
    CHECK(polygon_triangulate(test_context(), (Polygon){turned, indices, count}, triangles));
    double total = 0;
    for (const uint32_t *t = triangles; t < triangles + 3 * (size_t)(count - 2); t += 3) {
        Vec3 a = points[indices[t[0]]], b = points[indices[t[1]]], c = points[indices[t[2]]];
        total += fabs(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)).z);
    }
    CHECK_NEAR(total, wanted, 1e-9 * wanted);
}

static void check_from_every_corner(const double (*xy)[2], uint32_t count)
{
    Vec3 points[32];
    for (uint32_t i = 0; i < count; i++)
        points[i] = (Vec3){xy[i][0], xy[i][1], 0};
    for (uint32_t first = 0; first < 6 * count; first++)
        check_covered(points, count, first);
}

TEST(concave_polygons_are_covered_exactly)
{
    const double ell[][2] = {{2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}, {2, 0}},
                 dart[][2] = {{0, 0}, {2, 1}, {4, 0}, {2, 3}};
    const double repeats[][2] = {{0, 0}, {1, 0}, {1, 0}, {2, 0}, {2, 2},
                                 {1, 1}, {1, 1}, {0, 2}, {0, 1}, {0, 0}};
    check_from_every_corner(ell, COUNT_OF(ell));
    check_from_every_corner(dart, COUNT_OF(dart));
    check_from_every_corner(repeats, COUNT_OF(repeats));
}

TEST(polygons_with_slits_to_holes_are_covered_exactly)
{
    const double keyhole[][2] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0},
                                 {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    const double two_holes[][2] = {{0, 0}, {5, 0}, {5, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2},
                                   {3, 2}, {4, 2}, {4, 1}, {3, 1}, {3, 2}, {2, 2}, {2, 1}, {1, 1}};
    check_from_every_corner(keyhole, COUNT_OF(keyhole));
    check_from_every_corner(two_holes, COUNT_OF(two_holes));
}

TEST(random_star_and_skyline_polygons_are_covered_exactly)
{
    Vec3 points[100];
    for (uint32_t round = 0; round < 1000; round++) {
        uint32_t count = 4 + 2 * (round % 47);
        for (uint32_t i = 0; i < count; i++)
            points[i] =
                vec3_scale((Vec3){cos(2 * PI * i / count), sin(2 * PI * i / count), 0}, 0.1 + test_random());
        check_covered(points, count, round);
        points[0] = (Vec3){0, 0, 0};
        points[1] = (Vec3){count - 2, 0, 0};
        for (uint32_t i = 2; i < count; i += 2) {
            points[i] = (Vec3){count - i, 1 + floor(test_random() * 3), 0};
            points[i + 1] = (Vec3){count - i - 2, points[i].y, 0};
        }
        check_covered(points, count, round);
    }
}

TEST(a_polygon_that_is_a_long_spiral_is_covered_exactly)
{
    enum { SIDE = 20000 };
    Vec3 *points = ARENA_RAW(test_arena(), Vec3, 2 * (size_t)SIDE);
    for (int i = 0; i < SIDE; i++) {
        Vec3 out = {cos(i * 0.05), sin(i * 0.05), 0};
        points[i] = vec3_scale(out, 12 + i * 0.05);
        points[2 * SIDE - 1 - i] = vec3_scale(out, 10 + i * 0.05);
    }
    check_covered(points, 2 * SIDE, 0);
}

TEST(a_polygon_that_crosses_itself_still_uses_every_corner)
{
    Vec3 points[50];
    uint32_t indices[50], triangles[3 * 48];
    for (uint32_t i = 0; i < 50; i++)
        points[indices[i] = i] = (Vec3){test_random(), test_random(), test_random()};
    CHECK(polygon_triangulate(test_context(), (Polygon){points, indices, 50}, triangles));
    uint64_t used = 0;
    for (size_t i = 0; i < COUNT_OF(triangles); i++)
        used |= 1ULL << triangles[i];
    CHECK(used == (1ULL << 50) - 1);
}

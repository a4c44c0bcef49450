#include "scene/mesh.h"

#include "support/test.h"

typedef Vec3 Surface(double u, double v);

static Vec3 ball(double u, double v)
{
    return (Vec3){sin(PI * v) * sin(2 * PI * u), -cos(PI * v), sin(PI * v) * cos(2 * PI * u)};
}

static Vec3 bowl(double u, double v)
{
    return ball(u, v * 0.95);
}

static Vec3 mirrored_ball(double u, double v)
{
    return ball(-u, v);
}

static Vec3 small_ball(double u, double v)
{
    return vec3_step((Vec3){3, 0, 0}, ball(u, v), 0.5);
}

static Vec3 small_mirrored_ball(double u, double v)
{
    return small_ball(-u, v);
}

static Vec3 wall_front(double u, double v)
{
    return (Vec3){u, v, 0.001};
}

static Vec3 wall_back(double u, double v)
{
    return (Vec3){1 - u, v, 0};
}

/* One or two surfaces, each a grid of side x side quads. Not yet prepared. */
static Mesh tessellate(Surface *first, Surface *second, uint32_t side)
{
    Mesh mesh = {.positions = mesh_array(test_arena(), 2 * (size_t)(side + 1) * (side + 1), sizeof(Float3)),
                 .indices = mesh_array(test_arena(), 12 * (size_t)side * side, sizeof(uint32_t))};
    Surface *surfaces[] = {first, second, NULL};
    for (Surface **surface = surfaces; *surface; surface++) {
        for (uint32_t y = 0; y <= side; y++) {
            for (uint32_t x = 0; x <= side; x++) {
                uint32_t a = mesh.vertex_count++,
                         quad[6] = {a, a + 1, a + side + 2, a, a + side + 2, a + side + 1};
                mesh.positions[a] = to_float3((*surface)((double)x / side, (double)y / side));
                if (x < side && y < side) {
                    memcpy(&mesh.indices[3 * (size_t)mesh.triangle_count], quad, sizeof quad);
                    mesh.triangle_count += 2;
                }
            }
        }
    }
    return mesh;
}

static uint64_t triangle_checksum(const Mesh *mesh)
{
    uint64_t sum = 0;
    for (const uint32_t *i = mesh->indices; i < mesh->indices + 3 * (size_t)mesh->triangle_count; i += 3)
        sum += (i[0] * 3ULL + 1) * (i[1] * 5ULL + 2) * (i[2] * 7ULL + 3);
    return sum;
}

static void check_triangle(const Mesh *mesh, uint32_t index, int t)
{
    const Cluster *cluster = &mesh->clusters[index];
    const ClusterBounds *bounds = &mesh->cluster_bounds[index / CLUSTER_GROUP];
    uint32_t lane = index % CLUSTER_GROUP;
    Vec3 p[3];
    for (size_t corner = 0; corner < 3; corner++) {
        int v = cluster->corners[corner][t];
        Float3 wanted = mesh->positions[mesh->indices[3 * (cluster->first_triangle + (size_t)t) + corner]];
        CHECK(v < cluster->vertex_count);
        CHECK(cluster->x[v] == wanted.x && cluster->y[v] == wanted.y && cluster->z[v] == wanted.z);
        p[corner] = to_vec3(wanted);
        double coordinates[3] = {wanted.x, wanted.y, wanted.z};
        for (int axis = 0; axis < 3; axis++)
            CHECK(fabs(coordinates[axis] - bounds->centre[axis][lane]) <= bounds->half_size[axis][lane]);
        CHECK_EQUAL(box_distance(mesh->bounds, p[corner]), 0);
    }
    Vec3 cross = vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]));
    Vec3 axis = {bounds->cone_axis[0][lane], bounds->cone_axis[1][lane], bounds->cone_axis[2][lane]};
    if (vec3_length(cross) > 1e-9 && bounds->cone_sine[lane] != 2)
        CHECK(vec3_dot(cross, axis) > 0 &&
              vec3_length(vec3_cross(vec3_normalize(cross), axis)) <= bounds->cone_sine[lane]);
}

/* Returns the widest cone's sine. */
static double check_clusters(const Mesh *mesh)
{
    uint32_t next = 0;
    double widest = 0;
    for (uint32_t i = 0; i < mesh->cluster_count; i++) {
        const Cluster *cluster = &mesh->clusters[i];
        CHECK_EQUAL(cluster->first_triangle, next);
        CHECK(cluster->vertex_count <= CLUSTER_VERTICES && cluster->triangle_count <= CLUSTER_TRIANGLES);
        for (int t = 0; t < cluster->triangle_count; t++)
            check_triangle(mesh, i, t);
        for (int v = cluster->vertex_count; v < CLUSTER_VERTICES; v++)
            CHECK(cluster->x[v] == cluster->x[0] && cluster->y[v] == cluster->y[0]);
        next += (uint32_t)cluster->triangle_count;
        widest = real_max(widest, mesh->cluster_bounds[i / CLUSTER_GROUP].cone_sine[i % CLUSTER_GROUP]);
    }
    CHECK_EQUAL(next, mesh->triangle_count);
    return widest;
}

static Mesh prepared(Mesh mesh)
{
    uint64_t checksum = triangle_checksum(&mesh);
    CHECK(mesh_prepare(test_arena(), &mesh));
    CHECK(triangle_checksum(&mesh) == checksum);
    check_clusters(&mesh);
    return mesh;
}

TEST(clusters_of_a_large_ball_are_full_and_their_cones_narrow)
{
    Mesh mesh = prepared(tessellate(ball, NULL, 160));
    CHECK(mesh.triangle_count > 66 * mesh.cluster_count);
    CHECK(check_clusters(&mesh) < 0.3); /* the slivers at the poles included */
}

TEST(clusters_do_not_depend_on_the_threads_or_the_instruction_set)
{
    Mesh best = prepared(tessellate(ball, NULL, 140));
    for (ombra_isa isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++) {
        if (!ombra_isa_supported(isa))
            continue;
        Mesh mesh = tessellate(ball, NULL, 140);
        Arena arena = {.context =
                           ombra_context_create(&(ombra_context_desc){.threads = 1, .isa = isa}, NULL)};
        CHECK(mesh_prepare(&arena, &mesh));
        CHECK(memcmp(mesh.indices, best.indices, mesh.triangle_count * sizeof(uint32_t[3])) == 0);
        size_t size = groups_of(CLUSTER_GROUP, mesh.cluster_count) * sizeof(ClusterBounds);
        CHECK(memcmp((const void *)mesh.cluster_bounds, (const void *)best.cluster_bounds, size) == 0);
        arena_free(&arena);
        ombra_context_destroy(arena.context);
    }
}

TEST(clusters_keep_the_sides_of_a_thin_wall_apart)
{
    Mesh mesh = prepared(tessellate(wall_front, wall_back, 40));
    CHECK(check_clusters(&mesh) < 0.002);
}

TEST(clusters_hold_scattered_repeated_and_huge_triangles)
{
    const float scales[] = {0, 1e-42f, 1, 3e38f};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        Mesh mesh = tessellate(ball, NULL, 30);
        for (uint32_t v = 0; v < mesh.vertex_count; v++)
            mesh.positions[v] = to_float3(vec3_scale(ball(test_random(), test_random()), scales[i]));
        for (uint32_t corner = 0; corner < 3 * mesh.triangle_count; corner++)
            mesh.indices[corner] = (uint32_t)(test_random() * mesh.vertex_count);
        CHECK(!prepared(mesh).closed);
    }
}

TEST(a_mesh_is_closed_only_if_every_shell_is_whole_and_faces_outwards)
{
    CHECK(prepared(tessellate(ball, NULL, 4)).closed);
    CHECK(prepared(tessellate(ball, small_ball, 30)).closed);
    CHECK(!prepared(tessellate(bowl, NULL, 30)).closed);
    CHECK(!prepared(tessellate(mirrored_ball, NULL, 30)).closed);
    CHECK(!prepared(tessellate(ball, small_mirrored_ball, 30)).closed);
    Mesh flipped = tessellate(ball, NULL, 30);
    uint32_t *triangle = &flipped.indices[2700], corner = triangle[0];
    triangle[0] = triangle[1];
    triangle[1] = corner;
    CHECK(!prepared(flipped).closed);
}

TEST(refitting_a_mesh_follows_its_positions_even_where_a_seam_opens)
{
    Mesh rest = prepared(tessellate(ball, NULL, 30));
    CHECK(mesh_prepare_to_move(test_arena(), &rest));
    Mesh moved = rest;
    moved.positions = mesh_array(test_arena(), rest.vertex_count, sizeof(Float3));
    for (uint32_t v = 0; v < rest.vertex_count; v++)
        moved.positions[v] = (Float3){rest.positions[v].y * 2, rest.positions[v].z, rest.positions[v].x + 5};
    Mesh torn = moved;
    CHECK(mesh_refit(test_arena(), &moved));
    check_clusters(&moved);
    CHECK(moved.closed && moved.cluster_count == rest.cluster_count && moved.bounds.high.x == 2);

    for (uint32_t v = 0; v < rest.vertex_count; v++)
        torn.positions[v].x += (float)test_random();
    CHECK(mesh_refit(test_arena(), &torn));
    check_clusters(&torn);
    CHECK(!torn.closed);
    check_clusters(&rest);
}

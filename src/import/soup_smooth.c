/* Normals for the faces of OBJ's smoothing groups. */
#include "import/soup.h"

/* The faces of one group around one position. Sums are numbered from 1. */
typedef struct NormalSum {
    Float3 sum;
    uint32_t group, previous; /* at the same position */
} NormalSum;

typedef struct Smoother {
    Buffer sums;
    uint32_t *latest; /* for each position */
} Smoother;

/* Returns 0 if memory has run out. The search is bounded, which keeps the time linear. */
static uint32_t find_sum(Smoother *smoother, uint32_t position, uint32_t group)
{
    const NormalSum *sums = smoother->sums.data;
    uint32_t *latest = &smoother->latest[position];
    for (uint32_t i = *latest, tries = 0; i && tries < 32; i = sums[i - 1].previous, tries++)
        if (sums[i - 1].group == group)
            return i;
    if (!buffer_append(&smoother->sums, &(NormalSum){.group = group, .previous = *latest}, sizeof(NormalSum)))
        return 0;
    return *latest = (uint32_t)(smoother->sums.size / sizeof(NormalSum));
}

/* A face counts by its angle at the corner (Thurmer and Wuthrich 1998), for which the chord stands in. */
static bool smooth_face(Soup *soup, Smoother *smoother, const FaceRun *run, uint32_t first)
{
    Polygon face = soup_polygon(soup, first, run->face_size);
    Vec3 normal = vec3_normalize(polygon_normal(face));
    Vec3 in = vec3_normalize(vec3_sub(polygon_corner(face, 0), polygon_corner(face, face.count - 1)));
    uint32_t *indices = soup->attributes[ATTRIBUTE_NORMAL].indices.data;
    for (uint32_t i = 0; i < face.count; i++) {
        uint32_t number = find_sum(smoother, face.indices[i], run->smoothing_group);
        if (!number)
            return false;
        Vec3 out = vec3_normalize(
            vec3_sub(polygon_corner(face, i + 1 < face.count ? i + 1 : 0), polygon_corner(face, i)));
        Float3 *sum = &((NormalSum *)smoother->sums.data)[number - 1].sum;
        *sum = to_float3(vec3_step(to_vec3(*sum), normal, vec3_length(vec3_add(in, out))));
        indices[first + i] = (uint32_t)soup_value_count(soup, ATTRIBUTE_NORMAL) + number - 1;
        in = out;
    }
    return true;
}

static bool start_smoothing(Soup *soup, Smoother *smoother)
{
    size_t size = soup_position_count(soup) * sizeof(uint32_t);
    smoother->latest = memory_allocate(soup->context, size);
    if (!smoother->latest ||
        !buffer_reserve(&smoother->sums, soup_position_count(soup) * sizeof(NormalSum)) ||
        !soup_list_indices(soup, ATTRIBUTE_NORMAL))
        return false;
    memset(smoother->latest, 0, size);
    uint32_t *indices = soup->attributes[ATTRIBUTE_NORMAL].indices.data;
    /* Indices past the values would find the new ones. */
    for (uint32_t corner = 0; corner < soup_corner_count(soup); corner++)
        if (indices[corner] >= soup_value_count(soup, ATTRIBUTE_NORMAL))
            indices[corner] = NO_INDEX;
    return true;
}

bool soup_smooth(Soup *soup)
{
    Smoother smoother = {.sums = {.context = soup->context}};
    bool ok = true;
    for (size_t i = 0; ok && i < soup->runs.size / sizeof(FaceRun); i++) {
        const FaceRun *run = (const FaceRun *)soup->runs.data + i;
        for (uint32_t first = run->first_corner; ok && run->smoothing_group && first < run->end_corner;
             first += run->face_size)
            if (!soup_face_has_normals(soup, first, run->face_size))
                ok = (smoother.latest || start_smoothing(soup, &smoother)) &&
                     smooth_face(soup, &smoother, run, first);
    }
    for (size_t i = 0; ok && i < smoother.sums.size / sizeof(NormalSum); i++)
        ok = soup_add_attribute(soup, ATTRIBUTE_NORMAL, to_vec3(((NormalSum *)smoother.sums.data)[i].sum));
    memory_free(soup->context, smoother.latest);
    buffer_free(&smoother.sums);
    return ok;
}

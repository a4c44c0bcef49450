#include "render/visible_groups.h"

#include "shading/alpha_mask.h"

enum { SMALL_VIEW_PIXELS = 512 * 288 };

typedef struct Query {
    const Pose *pose;
    uint64_t *visible;
    Bins occluders, watched;
} Query;

static uint32_t leader_of(const Pose *pose, const Instance *instance)
{
    return pose->objects[instance->object].group;
}

static bool set_up_query(Arena *arena, Query *query)
{
    const Pose *pose = query->pose;
    double shrink = sqrt(SMALL_VIEW_PIXELS / ((double)pose->output.width * pose->output.height));
    View view = view_of_camera(pose, (int)ceil(pose->output.height * real_min(shrink, 1)));
    bool *moves = ARENA_NEW(arena, bool, pose->object_count);
    uint32_t *occluders = ARENA_RAW(arena, uint32_t, pose->instance_count);
    uint32_t *watched = ARENA_RAW(arena, uint32_t, pose->instance_count);
    if (!moves || !occluders || !watched)
        return false;
    for (const Object *object = pose->objects; object < pose->objects + pose->object_count; object++)
        moves[object->group] |= object->mobility == MOBILITY_MOVABLE && object->cast_shadows;
    query->occluders = (Bins){view, pose->instances, occluders, 0, SIDES_OF_MATERIAL, .tile_size = TILE_SIZE};
    query->watched = (Bins){view, pose->instances, watched, 0, SIDES_OF_MATERIAL, .tile_size = TILE_SIZE};
    for (uint32_t i = 0; i < pose->instance_count; i++) {
        if (!material_is_layered(pose->instances[i].material))
            occluders[query->occluders.drawn_count++] = i;
        if (moves[leader_of(pose, &pose->instances[i])])
            watched[query->watched.drawn_count++] = i;
    }
    return bins_fill(arena, (Bins *[]){&query->occluders, &query->watched}, 2);
}

static void note_visible(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    const Query *query = target->user;
    uint32_t leader = leader_of(query->pose, instance);
    query->visible[leader / 64] |= (uint64_t)(fragments->count > 0) << leader % 64;
}

/* Draws the occluders, and then the watched instances against them. */
static bool query_tile(Query *query, int tile, int32_t *depth, Buffer *scratch)
{
    RasterTarget target = {&query->occluders, tile, 1, depth, .mask = alpha_mask, .user = query};
    clear_tile(&target);
    if (!rasterize_tile(&target, scratch))
        return false;
    for (int i = 0; i < TILE_PIXELS; i += LANES) /* one step back, so that an equal depth passes */
        vi_store(depth + i, vi_load(depth + i) - 1);
    target.bins = &query->watched;
    target.collect = note_visible;
    return rasterize_tile(&target, scratch);
}

bool VARIANT(find_visible_groups)(Arena *scratch, const Pose *pose, uint64_t *visible)
{
    Query query = {.pose = pose};
    query.visible = visible;
    int32_t *depth = ARENA_NEW(scratch, int32_t, TILE_PIXELS);
    Buffer buffer = {.context = scratch->context};
    bool ok = depth && set_up_query(scratch, &query);
    for (int tile = 0; ok && tile < query.watched.columns * query.watched.rows; tile++)
        if (bins_cluster_count(&query.watched, tile) > 0)
            ok = query_tile(&query, tile, depth, &buffer);
    buffer_free(&buffer);
    return ok;
}

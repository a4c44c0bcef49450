#include "shading/alpha_mask.h"

void meet_fragments(const RasterTarget *target, const Fragments *fragments, int first, Hits *hits)
{
    const Instance *instance = hits->instance;
    Rect rect = bins_tile_rect(target->bins, target->tile);
    Matrix to_eye = hits->placement->to_eye;
    Lens lens = lens_of(&target->bins->view);
    float sample_x[16] = {0}, sample_y[16] = {0};
    for (int sample = 0; sample < target->sample_count; sample++) {
        SamplePlace place = sample_place(target->sample_count, sample);
        sample_x[sample] = (float)rect.x0 + (float)place.x / SUBPIXELS;
        sample_y[sample] = (float)rect.y0 + (float)place.y / SUBPIXELS;
    }
    Face face = {0};
    int32_t last_id = NO_SURFACE; /* of `face`, if all its lanes have one triangle */
    for (int i = first, end = int_min(fragments->count, first + BATCH_POINTS); i < end; i += LANES) {
        vmask live = vi_less(vi_lane_numbers(), end - i);
        vint index = vi_select(live, vi_load(fragments->index + i), fragments->index[i]);
        vfloat x = v_to_float(TILE_X(index)) + (vfloat)vi_lookup16(sample_x, TILE_SAMPLE(index));
        vfloat y = v_to_float(TILE_Y(index)) + (vfloat)vi_lookup16(sample_y, TILE_SAMPLE(index));
        Hit *hit = &hits->hit[hits->count++];
        int32_t id = fragments->id[i], start = (int32_t)instance->first_triangle;
        vint triangles = ID_TRIANGLE(vi_select(live, vi_load(fragments->id + i), id)) - start;
        bool alike = v_all(vi_equal(triangles, ID_TRIANGLE(id) - start));
        if (alike)
            set_alike_corners(&hit->corners, instance->mesh, ID_TRIANGLE(id) - start, id == last_id);
        else
            gather_corners(&hit->corners, instance->mesh, &triangles);
        if (!hit->corners.again)
            face = face_of(instance->mesh, &hit->corners, &to_eye, lens);
        last_id = alike ? id : NO_SURFACE;
        meet_face(hit, &face, lens, x, y, true);
    }
}

void alpha_mask(const RasterTarget *target, const Instance *instance, Fragments *fragments)
{
    Placement placement = placement_of(instance, &target->bins->view);
    for (int first = 0; first < fragments->count; first += BATCH_POINTS) {
        Hits hits;
        Texel base[BATCH_VECTORS];
        begin_hits(&hits, instance, &placement);
        meet_fragments(target, fragments, first, &hits);
        read_base_color(&hits, base);
        for (int hit = 0, i = first; hit < hits.count; hit++, i += LANES) {
            vmask solid = v_at_least(base[hit].alpha, instance->material->alpha_cutoff);
            vi_store(fragments->depth + i, vi_select(solid, vi_load(fragments->depth + i), NO_DEPTH));
        }
    }
}

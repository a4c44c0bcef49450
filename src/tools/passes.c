/* A frame's buffers and shadow maps as pictures, in the order of the passes. */
#include <stdio.h>

#include "base/jobs.h"
#include "render/target.h"
#include "tools/explanation.h"
#include "tools/font.h"
#include "tools/map_picture.h"
#include "tools/passes_page.h"
#include "tools/planes.h"

enum { MOST_MAPS = 48 };

typedef struct Tour {
    Arena arena;
    Planes planes;
    PassesPage page;
    Image image; /* each picture of the camera's in turn */
    Rect region; /* the part of it that is shown */
    Plane plane;
    Developer developer;
} Tour;

static void develop_one(void *data, size_t index, int worker)
{
    (void)worker;
    const Tour *tour = data;
    PICK_VARIANT(tour->arena.context->desc.isa, develop_tile)
    (&tour->developer, tour->plane[index], bins_tile_rect(&tour->planes.base.frame.opaque, (int)index),
     &tour->image);
}

static bool develop(Tour *tour, int plane, Developer developer)
{
    tour->plane = tour->planes.all[plane];
    tour->developer = developer;
    return parallel_for(tour->arena.context, plane_size(&tour->planes), develop_one, tour);
}

static Developer plain(Float3 offset, float scale)
{
    return (Developer){offset, scale, TONEMAP_NONE, false};
}

/* Shows the region of one of the camera's pictures. */
static bool show_picture(Tour *tour, const char *name, const Image *whole, const char *title,
                         const char *caption)
{
    Rect region = tour->region;
    Image part = {region.x1 - region.x0, region.y1 - region.y0, whole->channels, whole->type, NULL};
    size_t row_size = image_row_size(&part);
    part.pixels = memory_allocate(tour->arena.context, image_size(&part));
    for (int y = 0; part.pixels && y < part.height; y++)
        memcpy((uint8_t *)part.pixels + (size_t)y * row_size,
               (const uint8_t *)whole->pixels + (size_t)(region.y0 + y) * image_row_size(whole) +
                   (size_t)region.x0 * image_pixel_size(whole),
               row_size);
    bool ok = part.pixels && page_picture(&tour->page, name, &part, title, caption);
    memory_free(tour->arena.context, part.pixels);
    return ok;
}

typedef enum Look { LOOK_NUMBERS, LOOK_COLOR, LOOK_LIGHT, LOOK_PRE_EXPOSED } Look;

typedef struct Shown {
    int plane;
    Look look;
    const char *name, *title, *caption;
} Shown;

/* Leaves out the planes that the frame has no use for. The list ends with one that has no name. */
static bool show(Tour *tour, const Shown *shown)
{
    const Frame *frame = &tour->planes.base.frame;
    for (; shown->name; shown++) {
        Developer developer = {.scale = 1, .tonemap = TONEMAP_NONE, .srgb = shown->look != LOOK_NUMBERS};
        if (shown->look >= LOOK_LIGHT) {
            developer.scale = frame->exposure / (shown->look == LOOK_PRE_EXPOSED ? frame->pre_exposure : 1);
            developer.tonemap = frame->pose->output.tonemap;
        }
        if (!plane_is_empty(&tour->planes, shown->plane) &&
            !(develop(tour, shown->plane, developer) &&
              show_picture(tour, shown->name, &tour->image, shown->title, shown->caption)))
            return false;
    }
    return true;
}

/* Of the values above 0 in its first channel. */
static void find_range(const Tour *tour, int plane, float *least, float *most)
{
    *least = INFINITY;
    *most = 0;
    for (size_t i = 0; i < plane_size(&tour->planes); i++) {
        const PlaneTile *tile = tour->planes.all[plane][i];
        for (int pixel = 0; tile && pixel < TILE_PIXELS; pixel++) {
            float value = tile->channels[0][pixel];
            *least = value > 0 && value < *least ? value : *least;
            *most = value > *most ? value : *most;
        }
    }
}

/* Grey follows 1 / distance, as the depth buffer does, unless the view is orthographic. */
static bool show_depth(Tour *tour)
{
    float near, far;
    find_range(tour, PLANE_DEPTH, &near, &far);
    if (far == 0)
        return true;
    float per_metre = 0.85f / (far - near + 1e-4f * far);
    bool orthographic = tour->planes.base.frame.camera.orthographic;
    for (size_t i = 0; i < plane_size(&tour->planes); i++) {
        PlaneTile *tile = tour->planes.all[PLANE_DEPTH][i];
        for (int pixel = 0; tile && pixel < TILE_PIXELS; pixel++) {
            float d = tile->channels[0][pixel];
            tile->channels[0][pixel] = tile->channels[1][pixel] = tile->channels[2][pixel] =
                d > 0 ? 1 - (d - near) * per_metre * (orthographic ? 1 : far / d) : 0;
        }
    }
    return develop(tour, PLANE_DEPTH, plain((Float3){0}, 1)) &&
           show_picture(
               tour, "depth", &tour->image, "Depth",
               arena_print(&tour->arena,
                           "White at %.4g m, dark grey at %.4g m, and black where there is no surface.", near,
                           far));
}

static void tint_tile(const Image *image, Rect rect, double heat)
{
    const double color[3] = {30 + 225 * heat, 50 + 70 * heat, 130 - 110 * heat};
    for (int y = rect.y0; y < rect.y1; y++) {
        uint8_t *pixel = (uint8_t *)image->pixels + (size_t)y * image_row_size(image) + 3 * (size_t)rect.x0;
        for (int x = rect.x0; x < rect.x1; x++, pixel += 3) {
            double grey = (pixel[0] + pixel[1] + pixel[2]) / 3.0;
            for (int channel = 0; channel < 3; channel++)
                pixel[channel] =
                    x == rect.x0 || y == rect.y0 ? 0 : (uint8_t)real_mix(grey, color[channel], 0.65);
        }
    }
}

static bool show_tiles(Tour *tour)
{
    const Bins *bins = &tour->planes.base.frame.opaque;
    int tile_count = (int)plane_size(&tour->planes);
    size_t most = 1;
    for (int tile = 0; tile < tile_count; tile++)
        most = bins_cluster_count(bins, tile) > most ? bins_cluster_count(bins, tile) : most;
    if (!develop(tour, PLANE_TRIANGLES, plain((Float3){0}, 1)))
        return false;
    for (int tile = 0; tile < tile_count; tile++) {
        Rect rect = bins_tile_rect(bins, tile);
        char label[24];
        snprintf(label, sizeof label, "%zu", bins_cluster_count(bins, tile));
        tint_tile(&tour->image, rect, sqrt((double)bins_cluster_count(bins, tile) / (double)most));
        draw_text(&tour->image, (Rect){rect.x0 + 6, rect.y0 + 6, rect.x0 + TILE_SIZE, rect.y1},
                  most < 1000000 ? 3 : 2, label);
    }
    return show_picture(
        tour, "tiles", &tour->image, "The tiles' load",
        "How many clusters of opaque triangles are in each tile's bin. A thread takes one tile at a time.");
}

static bool show_visibility(Tour *tour)
{
    static const Shown TRIANGLES[] = {{PLANE_TRIANGLES, LOOK_NUMBERS, "triangles", "Triangles",
                                       "The visibility buffer: each triangle's number, as a colour."},
                                      {0}};
    page_section(
        &tour->page, "Visibility",
        "Clusters of triangles are sorted into tiles. Each tile is rasterized, keeping only the nearest "
        "triangle's depth and number at each sample.",
        false);
    return show_tiles(tour) && show_depth(tour) && show(tour, TRIANGLES) &&
           develop(tour, PLANE_POINTS, plain((Float3){-0.2f, -0.2f, -0.2f}, 0.3f)) &&
           show_picture(tour, "points", &tour->image, "Points to shade",
                        "One for each triangle in a pixel: nearly black for one, white for four.");
}

static bool show_surfaces(Tour *tour)
{
    static const Shown SURFACES[] = {
        {TERM_NORMAL, LOOK_NUMBERS, "normals", "Normals",
         "The world's x, y and z, from -1 to 1, as red, green and blue."},
        {PLANE_MATERIALS, LOOK_NUMBERS, "materials", "Materials", "A colour for each material's name."},
        {TERM_BASE_COLOR, LOOK_COLOR, "base-color", "Base colour", "With its maps, before any light."},
        {TERM_ROUGHNESS, LOOK_NUMBERS, "roughness", "Roughness", "Black is a mirror."},
        {0}};
    page_section(
        &tour->page, "Surfaces",
        "A triangle's number leads to its vertices and its material, from which each point gets a surface.",
        false);
    return show(tour, SURFACES);
}

static const char *name_of_shadow(Tour *tour, uint32_t index)
{
    const ombra_shadow_info *info = &tour->planes.base.report.shadows[index];
    const char *name = arena_print(&tour->arena, "%s%s%s shadow%s%s", info->light ? info->light : "",
                                   info->light ? ": " : "", info->kind, info->caster ? " of " : "",
                                   info->caster ? info->caster : "");
    return name ? name : "";
}

static bool show_map(Tour *tour, uint32_t index, int number)
{
    Arena *arena = &tour->arena, scratch = {.context = arena->context};
    const Shadow *shadow = &tour->planes.base.frame.shadows.shadows[index];
    const ShadowMap *map = shadow->maps[number].map;
    MapPicture picture;
    bool ok = picture_of_map(&scratch, map, &picture), single = shadow->layout == LAYOUT_SINGLE;
    if (ok) {
        char holds[80];
        snprintf(holds, sizeof holds, "Its depths span %.3g m.", picture.farthest - picture.nearest);
        ok = page_picture(&tour->page, arena_print(arena, "shadow-%u-map-%d", index, number), &picture.image,
                          arena_print(arena, "%s%s%s", name_of_shadow(tour, index), single ? "" : ", ",
                                      single ? "" : name_of_map(shadow, number)),
                          arena_print(arena, "%dx%d texels; %d of %d pages read. %s", map->bins.view.width,
                                      map->bins.view.height, picture.pages_read, picture.pages,
                                      map->holds_opacity     ? "White lets all the light through."
                                      : picture.farthest > 0 ? holds
                                                             : "It is empty."));
    }
    arena_free(&scratch);
    return ok;
}

static bool show_maps(Tour *tour)
{
    const ShadowPlan *plan = &tour->planes.base.frame.shadows;
    page_section(
        &tour->page, "Shadow maps",
        "What each light sees of its casters: white is near, and black is nothing. A map is drawn a page "
        "at a time, when a point first reads that page. This frame never needed the blue ones.",
        true);
    size_t total = 0, shown = 0;
    for (uint32_t i = 0; i < plan->shadow_count; i++)
        total += (size_t)plan->shadows[i].map_count;
    for (uint32_t i = 0; i < plan->shadow_count; i++) {
        for (int map = 0; map < plan->shadows[i].map_count && shown < MOST_MAPS; map++) {
            if (total > MOST_MAPS && !plan->shadows[i].maps[map].map->pages_drawn)
                continue;
            if (!show_map(tour, i, map))
                return false;
            shown++;
        }
    }
    if (shown < total)
        page_note(&tour->page,
                  arena_print(&tour->arena, "The frame has %zu maps. These are the first %zu that it drew.",
                              total, shown));
    return true;
}

static bool show_masks(Tour *tour)
{
    static const Shown CASCADES[] = {
        {PLANE_CASCADES, LOOK_NUMBERS, "cascades", "Cascades",
         "Which of the first cascaded light's maps each point reads: red is cascade 0, "
         "then green, blue and yellow."},
        {0}};
    const Planes *planes = &tour->planes;
    page_section(
        &tour->page, "Shadow masks",
        "The lit fraction s that each shadow returns: white is lit, and black is in shadow. In the blue "
        "it was not looked up, since no light arrives there or it cannot fall there.",
        false);
    int with_maps = 0;
    for (uint32_t i = 0; i < planes->base.frame.shadows.shadow_count; i++) {
        const ombra_shadow_info *info = &planes->base.report.shadows[i];
        with_maps += planes->base.frame.shadows.shadows[i].map_count > 0;
        if (planes->mask_of_shadow[i] &&
            !(develop(tour, planes->mask_of_shadow[i], plain(NOT_LOOKED_UP, 1)) &&
              show_picture(
                  tour, arena_print(&tour->arena, "shadow-%u-mask", i), &tour->image, name_of_shadow(tour, i),
                  info->caster
                      ? arena_print(&tour->arena, "It asks for %.4g texels; alpha %.4g, time fade %.4g.",
                                    info->requested_resolution, info->alpha, info->time_fade)
                      : arena_print(&tour->arena, "Alpha %.4g.", info->alpha))))
            return false;
    }
    if (with_maps > planes->mask_count)
        page_note(&tour->page,
                  arena_print(&tour->arena, "The frame has %d shadows in view. These are the first %d.",
                              with_maps, planes->mask_count));
    return show(tour, CASCADES);
}

static bool show_light(Tour *tour)
{
    static const Shown OCCLUSION[] = {
        {TERM_SKY_VISIBILITY, LOOK_NUMBERS, "occlusion", "The sky's visibility", "White sees the whole sky."},
        {0}};
    static const Shown COLORS[] = {{TERM_AFTER_EMISSION, LOOK_PRE_EXPOSED, "after-emission", "At first",
                                    "What glows, and what is unlit."},
                                   {TERM_AFTER_STATIONARY_SKY, LOOK_PRE_EXPOSED, "after-sky",
                                    "After the stationary sky", "It is part of the base pass."},
                                   {TERM_AFTER_LIGHTS, LOOK_PRE_EXPOSED, "after-lights", "After the lights",
                                    "Each is masked by its own shadows."},
                                   {TERM_AFTER_MOVABLE_SKY, LOOK_PRE_EXPOSED, "after-sky",
                                    "After the movable sky", "It is a pass of its own."},
                                   {TERM_AFTER_MODULATED_SHADOWS, LOOK_PRE_EXPOSED, "after-modulated-shadows",
                                    "After the modulated shadows", "They multiply all the light so far."},
                                   {TERM_FINISHED, LOOK_PRE_EXPOSED, "opaque", "The opaque scene",
                                    "With the background, and skin in its own colour."},
                                   {0}};
    static const Shown SPLIT[] = {
        {PLANE_DIFFUSE, LOOK_LIGHT, "diffuse", "Diffuse",
         "From the lights and the sky. Skin is lit as if it were white."},
        {PLANE_SPECULAR, LOOK_LIGHT, "specular", "Specular",
         "From the lights and the sky, with clearcoat and sheen."},
        {TERM_DIFFUSE_SHARE, LOOK_NUMBERS, "skin-diffuse-share", "Skin: the diffuse share",
         "f = sat(A x P / Y(C)). The double pre-exposure bug makes it too dark."},
        {TERM_SKIN_SPECULAR, LOOK_PRE_EXPOSED, "skin-specular", "Skin: taken for specular",
         "(1 - f) C, which never gets the base colour."},
        {TERM_SKIN_DIFFUSE, LOOK_PRE_EXPOSED, "skin-diffuse", "Skin: taken for diffuse", "f C."},
        {TERM_SKIN_BLURRED, LOOK_PRE_EXPOSED, "skin-blurred", "Skin: scattered", "blur(f C)."},
        {0}};
    page_section(&tour->page, "Occlusion", "How much of the sky each point sees past what is near it.",
                 false);
    if (!show(tour, OCCLUSION))
        return false;
    page_section(&tour->page, "Colour after each pass",
                 "The scene colour C of the opaque surfaces, shown with the frame's exposure and tone curve.",
                 false);
    if (!show(tour, COLORS))
        return false;
    page_section(&tour->page, "Diffuse and specular",
                 "The two parts of the reflected light, before any modulated shadow.", false);
    return show(tour, SPLIT);
}

static bool show_result(Tour *tour)
{
    float least, most;
    find_range(tour, PLANE_LAYERS, &least, &most);
    page_section(
        &tour->page, "The picture",
        "Blended surfaces and glass are laid over the rest. Then come exposure, the tone curve and the mean "
        "of each pixel's samples.",
        false);
    if (most > 0 &&
        !(develop(tour, PLANE_LAYERS, plain((Float3){0}, 1 / most)) &&
          show_picture(tour, "layers", &tour->image, "Layers",
                       arena_print(&tour->arena, "How many lie over each pixel: white is %g.", most))))
        return false;
    return show_picture(tour, "final", &tour->planes.base.image, "Final",
                        "The bytes that ombra render writes.");
}

static bool make_tour(Tour *tour, ombra_scene *scene, const ombra_passes_desc *desc)
{
    Arena *arena = &tour->arena;
    if (!desc || !desc->output)
        return fail(arena->context, "passes: an output folder is needed");
    tour->page = (PassesPage){arena, scene, desc->output, .contents.context = arena->context,
                              .body.context = arena->context};
    ombra_output output = ombra_scene_output(scene);
    if (!choose_region(scene->context, desc->region, output.width, output.height, &tour->region) ||
        !trace_planes(arena, scene, desc->time, &tour->planes))
        return false;
    const Frame *frame = &tour->planes.base.frame;
    Image *image = &tour->image;
    *image = (Image){frame->image.width, frame->image.height, 3, OMBRA_U8, NULL};
    image->pixels = arena_allocate(arena, image_size(image), 1);
    return image->pixels && show_visibility(tour) && show_surfaces(tour) && show_maps(tour) &&
           show_masks(tour) && show_light(tour) && show_result(tour) &&
           page_finish(
               &tour->page, desc->title ? desc->title : "One frame",
               arena_print(arena,
                           "%dx%d pixels at %g s, %u triangles; exposure %g, pre-exposure %g. Click a "
                           "picture for its file, and ask any pixel why with ombra explain.",
                           image->width, image->height, desc->time, frame->pose->triangle_count,
                           frame->exposure, frame->pre_exposure));
}

bool ombra_passes(ombra_scene *scene, const ombra_passes_desc *desc, ombra_error *error)
{
    Tour tour = {.arena.context = scene->context};
    make_tour(&tour, scene, desc);
    buffer_free(&tour.page.contents);
    buffer_free(&tour.page.body);
    arena_free(&tour.arena);
    return context_finish(scene->context, error);
}

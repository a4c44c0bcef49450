/* A glTF file's animations. */
#include "import/gltf.h"

typedef struct Sampler {
    const Json *json;
    Accessor *input, *output;
    Interpolation interpolation;
} Sampler;

static bool read_sampler(Gltf *gltf, const Json *json, Sampler *sampler)
{
    static const char *const INTERPOLATIONS[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    *sampler =
        (Sampler){.json = json,
                  .input = gltf_accessor(gltf, json, "input", 1, 1),
                  .output = gltf_accessor(gltf, json, "output", 1, 16),
                  .interpolation = (Interpolation)gltf_choice(gltf, json, "interpolation", INTERPOLATIONS)};
    if (!sampler->input || !sampler->output || sampler->input->count == 0)
        return json_fail(gltf->context, json,
                         "the sampler needs an input and an output, with at least one key");
    const float *times = accessor_floats(gltf->arena, sampler->input);
    for (uint32_t i = 1; times && !sampler->input->in_order && i < sampler->input->count; i++)
        if (times[i] < times[i - 1])
            return json_fail(gltf->context, json, "key %u is earlier than the one before it", i);
    sampler->input->in_order = true;
    return gltf_ok(gltf);
}

/* The numbers in one value; 0 if the node has nothing for the channel to move. */
static uint32_t channel_width(const Gltf *gltf, uint32_t node, ChannelPath path)
{
    if (path != PATH_WEIGHTS)
        return path == PATH_ROTATION ? 4 : 3;
    const GltfMesh *mesh = gltf_shown_mesh(gltf, node);
    return mesh ? mesh->target_count : 0;
}

/* False if it moves nothing: an extension's channel has no node. */
static bool read_channel(Gltf *gltf, const Json *json, const Sampler *samplers, uint32_t sampler_count,
                         Channel *channel)
{
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights", NULL};
    const Json *target = gltf_member(gltf, json, "target", JSON_OBJECT);
    uint32_t node = gltf_index(gltf, target, "node", gltf->rig->node_count);
    if (node == NO_INDEX || !gltf_require(gltf, target, "path") || !gltf_require(gltf, json, "sampler"))
        return false;
    ChannelPath path = (ChannelPath)gltf_choice(gltf, target, "path", PATHS);
    uint32_t index = gltf_index(gltf, json, "sampler", sampler_count),
             width = channel_width(gltf, node, path);
    if (index == NO_INDEX || width == 0)
        return false;
    const Sampler *sampler = &samplers[index];
    size_t needed =
        (size_t)sampler->input->count * width * (sampler->interpolation == INTERPOLATE_CUBIC ? 3 : 1);
    size_t stored = (size_t)sampler->output->count * (size_t)sampler->output->width;
    if (stored != needed)
        return json_fail(gltf->context, sampler->json,
                         "%u keys of %s need %zu numbers, but the output has %zu", sampler->input->count,
                         PATHS[path], needed, stored);
    *channel = (Channel){node,
                         path,
                         sampler->interpolation,
                         sampler->input->count,
                         width,
                         sampler->input->floats,
                         accessor_floats(gltf->arena, sampler->output)};
    return true;
}

static bool read_clip(Gltf *gltf, const Json *json, uint32_t index, Clip *clip)
{
    const Json *sampler_list = gltf_list(gltf, json, "samplers", JSON_OBJECT);
    const Json *channel_list = gltf_list(gltf, json, "channels", JSON_OBJECT);
    Sampler *samplers = ARENA_RAW(gltf->scratch, Sampler, sampler_list->count);
    Channel *channels = ARENA_RAW(gltf->arena, Channel, channel_list->count);
    *clip = (Clip){.name = gltf_name(gltf, json, "clip", index), .channels = channels};
    for (uint32_t i = 0; gltf_ok(gltf) && i < sampler_list->count; i++)
        if (read_sampler(gltf, &sampler_list->items[i], &samplers[i]))
            clip->duration =
                real_max(clip->duration, samplers[i].input->floats[samplers[i].input->count - 1]);
    for (uint32_t i = 0; gltf_ok(gltf) && i < channel_list->count; i++)
        clip->channel_count += read_channel(gltf, &channel_list->items[i], samplers, sampler_list->count,
                                            &channels[clip->channel_count]);
    return gltf_ok(gltf);
}

bool gltf_read_clips(Gltf *gltf)
{
    const Json *list = gltf_list(gltf, gltf->root, "animations", JSON_OBJECT);
    gltf->model->clips = ARENA_RAW(gltf->arena, Clip, list->count);
    gltf->model->clip_count = list->count;
    bool ok = gltf_ok(gltf);
    for (uint32_t i = 0; ok && i < list->count; i++)
        ok = read_clip(gltf, &list->items[i], i, &gltf->model->clips[i]);
    return ok;
}

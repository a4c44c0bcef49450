#include "support/square.h"

#include "formats/image.h"
#include "import/gltf_sample.h"

const char SQUARE_SCENE[] = SCENE({
    "output" : {"size" : [ 32, 32 ], "antialias" : "none"},
    "camera" : {"position" : [ 0, 0, 5 ], "target" : [ 0, 0, 0 ], "ortho_height" : 2},
    "sky" : {"color" : [ 0, 0, 0 ]},
    "objects" : {"square" : {"file" : "square.glb"}}
});

void write_square(const float *tangent, const char *sampler, const char *material)
{
    Sample sample = {0};
    SAMPLE_FLOATS(&sample, 3, -1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0);
    SAMPLE_FLOATS(&sample, 3, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    SAMPLE_FLOATS(&sample, 2, 0, 0, 0, 1, 1, 0, 1, 1);
    float tangents[16] = {0};
    for (int i = 0; tangent && i < 16; i++)
        tangents[i] = tangent[i % 4];
    sample_array(&sample, COMPONENT_F32, 4, tangents, sizeof tangents);
    Bytes file = sample_glb(
        &sample, arena_print(test_arena(),
                             ONE_NODE ", 'images': [{'uri': 'map.png'}], 'samplers': [{%s}],"
                                      "'textures': [{'source': 0, 'sampler': 0}], 'materials': [{%s}],"
                                      "'meshes': [{'primitives': [{'mode': 5, 'material': 0, 'attributes':"
                                      "{'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 2%s}}]}]",
                             sampler, material, tangent ? ", 'TANGENT': 3" : ""));
    test_write("square.glb", file.data, file.size);
}

void write_map(int width, int height, int channels, const uint8_t *bytes)
{
    Image image = {width, height, channels, OMBRA_U8, (void *)bytes};
    CHECK(image_write(test_context(), test_path("map.png"), &image));
}

#include "support/render.h"

/* A floor of radiance 0.5 x the sky's intensity fills the picture. */
static const char *const FLOOR = SCENE({
    "output" : {"size" : [ 200, 100 ]},
    "camera" : {"position" : [ 0, 3, 0 ], "target" : [ 0, 0, 0 ], "up" : [ 0, 0, -1 ], "ortho_height" : 1},
    "exposure" : {"value" : "auto"},
    "sky" : {"color" : [ 1, 1, 1 ], "ambient_occlusion" : false},
    "materials" : {"grey" : {"base_color" : [ 0.5, 0.5, 0.5 ], "specular" : 0}, "other" : {"specular" : 0}},
    "objects" : {"floor" : {"shape" : "plane", "size" : [ 2, 1 ], "material" : "grey"}}
});

/* Over the right half. */
#define OTHER \
    "--set "  \
    "'objects.other={\"shape\":\"plane\",\"size\":[1,1],\"position\":[0.5,0.1,0],\"material\":\"other\"}' "

static double on_the_floor(const char *options)
{
    ombra_image image = render_linear(FLOOR, options);
    return channel_at(&image, 10, 10, 1);
}

TEST(auto_exposure_brings_any_light_to_middle_grey)
{
    CHECK_NEAR(on_the_floor("--set sky.intensity=0.0001"), 0.18, 1e-4);
    CHECK_NEAR(on_the_floor("--set sky.intensity=30000 --set exposure.pre_exposure=4"), 0.18, 1e-4);
    CHECK_EQUAL(on_the_floor("--set sky.intensity=0"), 0);
}

TEST(auto_exposure_takes_the_geometric_mean_of_the_whole_frame)
{
    const char *brighter =
        OTHER "--set 'materials.other.base_color=[0,0,0]' --set 'materials.other.emissive=[2,2,2]' ";
    CHECK_NEAR(on_the_floor(brighter), 0.09, 0.002);
    check_same_everywhere(FLOOR, brighter);
}

TEST(auto_exposure_ignores_lamps_and_what_bypasses_it)
{
    CHECK_NEAR(
        on_the_floor(OTHER "--set 'materials.other.emissive=[999,999,999]' --set objects.other.scale=0.3"),
        0.18, 1e-4);
    CHECK_NEAR(on_the_floor(OTHER "--set materials.other.unlit=1"), 0.18, 1e-4);
    CHECK_NEAR(on_the_floor("--set 'objects.floor.position=[-1.5,0,0]' --set 'output.background=[1,1,1]'"),
               0.18, 1e-4);
}

/* The exposure is 0.18 / 0.5, and the bug then finds that P. */
TEST(auto_exposure_meters_without_the_bug)
{
    CHECK_NEAR(on_the_floor("--set 'materials.grey.subsurface={}' --set exposure.double_pre_exposure_bug=1"),
               0.36 * (0.36 * 0.5 + 1 - 0.36), 1e-3);
}

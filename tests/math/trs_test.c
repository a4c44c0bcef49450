#include "math/trs.h"

#include "support/test.h"

TEST(trs_survives_a_round_trip_through_a_matrix)
{
    for (int run = 0; run < 1000; run++) {
        Trs trs;
        for (int i = 0; i < 4; i++)
            trs.rotation[i] = run < 4 ? i == run : test_random() - 0.5; /* half turns first */
        for (int i = 0; i < 3; i++) {
            trs.translation[i] = test_random();
            trs.scale[i] = test_random() * 4 - 2;
        }
        Affine map = trs_to_affine(&trs);
        CHECK_NEAR(affine_determinant(&map), trs.scale[0] * trs.scale[1] * trs.scale[2], 1e-12);
        Trs found = trs_from_affine(&map);
        Affine again = trs_to_affine(&found);
        Vec3 point = {test_random(), test_random(), test_random()};
        CHECK_NEAR(vec3_length(vec3_sub(affine_point(&map, point), affine_point(&again, point))), 0, 1e-12);
    }
}

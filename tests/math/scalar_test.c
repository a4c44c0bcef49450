#include "math/scalar.h"
#include "support/test.h"

TEST(elementary_functions_agree_with_libm)
{
    for (int i = 0; i < 10000; i++) {
        double angle = test_random() * 2000 - 1000, x = test_random() * 40 - 20, y = test_random() * 40 - 20;
        CHECK_NEAR(sin_degrees(angle), sin(angle * PI / 180), 1e-14);
        CHECK_NEAR(cos_degrees(angle), cos(angle * PI / 180), 1e-14);
        CHECK_NEAR(atan2_degrees(y, x), atan2(y, x) * 180 / PI, 1e-12);
        CHECK_NEAR(acos_degrees(x / 20), acos(x / 20) * 180 / PI, 1e-12);
        CHECK_NEAR(real_exp2(x) / exp2(x), 1, 1e-14);
        CHECK_NEAR(real_log2(exp2(x)), x, 1e-14);
    }
}

TEST(right_angles_are_exact)
{
    CHECK_EQUAL(sin_degrees(180), 0);
    CHECK_EQUAL(cos_degrees(-270), 0);
    CHECK_EQUAL(sin_degrees(450), 1);
}

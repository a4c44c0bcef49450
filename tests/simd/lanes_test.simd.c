/* The contract of lanes.h, against scalar C, on every instruction set that this processor has. */
#include <math.h>

#include "simd/functions.h"
#include "simd/table64.h"
#include "support/test.h"

typedef void Check(void);
DECLARE_VARIANTS(Check, check_lanes);

static float any_float(void)
{
    static const float special[] = {0,         -0.0f, 1,       -1,       0.5f,     INFINITY,
                                    -INFINITY, NAN,   0x1p31f, -0x1p31f, 0x1p-140f};
    if (test_random() < 0.2)
        return special[(int)(test_random() * 11)];
    double digits = test_random() < 0.5 ? 0x1p12 : 0x1p24; /* short ones make products that end on a tie */
    return (float)ldexp(floor((test_random() * 2 - 1) * digits), (int)(test_random() * 80) - 60);
}

static vfloat any_floats(void)
{
    vfloat x = {0};
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = any_float();
    return x;
}

static bool same(float a, float b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

static void check_arithmetic(void)
{
    vfloat a = any_floats(), b = any_floats(), c = any_floats();
    for (int i = 0; i < LANES; i++) {
        CHECK(same(v_fma(a, b, c)[i], fmaf(a[i], b[i], c[i])));
        CHECK(same(v_min(a, b)[i], a[i] < b[i] ? a[i] : b[i]));
        CHECK(same(v_max(a, b)[i], a[i] > b[i] ? a[i] : b[i]));
        CHECK(same(v_floor(a)[i], floorf(a[i])));
        CHECK(same(v_sqrt(a)[i], sqrtf(a[i])));
        CHECK(v_to_int(a)[i] == (fabsf(a[i]) < 0x1p31f ? (int32_t)a[i] : INT32_MIN));
        CHECK((v_bits(v_less(a, b)) >> i & 1) == (a[i] < b[i]));
        CHECK((v_bits(v_at_least(a, b)) >> i & 1) == (a[i] >= b[i]));
    }
}

static void check_memory(void)
{
    float table[68];
    for (int i = 0; i < 68; i++)
        table[i] = (float)test_random();
    vint index = {0}, two[2], four[4];
    for (int i = 0; i < LANES; i++)
        index[i] = (int)(test_random() * 64);
    vi_gather2_at(table, 4, &index, two);
    vi_gather4(table, index * 4, four);
    int32_t packed[LANES];
    int count = vi_store_chosen(packed, vi_less(index, 30), index), seen = 0;
    for (int i = 0; i < LANES; i++) {
        CHECK(v_lookup64(table, index)[i] == table[index[i]]);
        CHECK(((vfloat)vi_lookup16(table, index & 15))[i] == table[index[i] & 15]);
        CHECK(((vfloat)vi_gather(table, index * 4))[i] == table[index[i]]);
        for (int n = 0; n < 4; n++)
            CHECK(((vfloat)four[n])[i] == table[index[i] + n] && two[n & 1][i] == four[n & 1][i]);
        if (index[i] < 30)
            CHECK(packed[seen++] == index[i]);
    }
    CHECK_EQUAL(count, seen);
}

static void check_table(void)
{
    float parts[3][64];
    Table64 table;
    uint8_t indices[LANES];
    for (int i = 0; i < 3 * 64; i++)
        parts[i / 64][i % 64] = (float)test_random();
    for (int i = 0; i < 64; i += LANES)
        table_store(&table, i, v3_load(parts, i));
    for (int i = 0; i < LANES; i++)
        indices[i] = (uint8_t)(test_random() * 64);
    vfloat3 found = table_look_up(&table, indices);
    for (int i = 0; i < LANES; i++)
        CHECK(found.x[i] == parts[0][indices[i]] && found.y[i] == parts[1][indices[i]] &&
              found.z[i] == parts[2][indices[i]]);
}

static void check_functions(void)
{
    float x = (float)(test_random() * 40 - 20), positive = exp2f(x);
    CHECK_NEAR(v_exp2(v_splat(x))[0] / exp2(x), 1, 3e-7);
    CHECK_NEAR(v_log2(v_splat(positive))[0], log2(positive), 1.2e-6);
    CHECK_NEAR(v_sin_turns(v_splat(x))[0], sin(2 * M_PI * x), 3e-7);
    CHECK_NEAR(v_cos_turns(v_splat(x))[0], cos(2 * M_PI * x), 3e-7);
    int16_t a = (int16_t)(test_random() * 32768), b = (int16_t)(test_random() * 32768);
    int16_t t = (int16_t)(test_random() * 32768);
    CHECK_EQUAL(vs_mix((vshort){a}, (vshort){b}, (vshort){t})[0], floor(a + (b - a) * (t / 32768.0) + 0.5));
}

void VARIANT(check_lanes)(void)
{
    for (int i = 0; i < 20000; i++) {
        check_arithmetic();
        check_memory();
        check_table();
        check_functions();
    }
    /* 1 + 2^-23 + 2^-24 - 2^-70 is just under a tie, which rounding twice would miss. */
    CHECK(v_fma(0x1p-24f + 0x1p-47f, 1 - 0x1p-23f, 1 + 0x1p-23f)[0] == 1 + 0x1p-23f);
}

#ifdef OMBRA_VARIANT_baseline
TEST(lanes_keep_their_contract)
{
    for (ombra_isa isa = OMBRA_ISA_BASELINE; isa <= OMBRA_ISA_NEON; isa++)
        if (ombra_isa_supported(isa))
            PICK_VARIANT(isa, check_lanes)();
}
#endif

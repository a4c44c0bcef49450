/* Batches and checks as a program calls them. */
#include "cli/fixtures.h"

static bool take_two(void *user, const ombra_take *take)
{
    *(int *)user += *(const uint8_t *)take->image->pixels;
    return take->done < 2;
}

TEST(a_batch_hands_over_its_pixels_and_can_be_cancelled)
{
    write_flat_scene("a.json", "\"#110000\"", "");
    const char *input = test_path("a.json");
    int sum = 0;
    ombra_batch_desc desc = {
        .inputs = {&input, 1}, .takes.frame_count = 5, .discard = true, .taken = take_two, .user = &sum};
    size_t failed;
    ombra_error error;
    CHECK(!ombra_batch(test_context(), &desc, &failed, &error));
    CHECK(error.status == OMBRA_CANCELLED && failed == 0);
    CHECK_EQUAL(sum, 2 * 0x11);
}

/* Raises the memory limit in steps, so that one allocation after another is the first to fail. */
static void run_out_of_memory(bool (*succeeds)(Context *context))
{
    Context *context = ombra_context_create(&(ombra_context_desc){.threads = 1}, NULL);
    size_t idle = context->memory_used;
    int failures = 0;
    for (context->desc.max_memory = idle; !succeeds(context); failures++) {
        CHECK_EQUAL(context->memory_used, idle);
        CHECK(!context->failed && failures < 1000);
        context->desc.max_memory += 256 + context->desc.max_memory / 16;
    }
    CHECK(failures > 20);
    ombra_context_destroy(context);
}

static bool batch_succeeds(Context *context)
{
    const char *input = test_path("s");
    ombra_batch_desc desc = {.inputs = {&input, 1}, .output = test_path("o/{name}-{shot}.png")};
    size_t failed;
    ombra_error error;
    bool finished = ombra_batch(context, &desc, &failed, &error);
    CHECK(finished || error.status == OMBRA_OUT_OF_MEMORY);
    return finished && failed == 0;
}

static bool check_succeeds(Context *context)
{
    ombra_check_desc desc = {.inputs = test_path("s"),
                             .golden = test_path("g"),
                             .prune = true,
                             .output = test_path("o"),
                             .html = test_path("r.html"),
                             .junit = test_path("r.xml")};
    ombra_check_summary summary;
    ombra_error error;
    bool ran = ombra_check(context, &desc, &summary, &error);
    CHECK(ran || error.status == OMBRA_OUT_OF_MEMORY);
    CHECK(summary.cases[OMBRA_PRUNED] == 0 && summary.cases[OMBRA_PASSED] <= 1);
    return ran && summary.cases[OMBRA_PASSED] == 1 && summary.cases[OMBRA_FAILED] == 1;
}

TEST(running_out_of_memory_loses_nothing)
{
    write_flat_scene("s/a.json", "\"#111111\"", "\"shots\": {\"x\": {}}");
    write_flat_scene("s/b.json", "\"#222222\"", "");
    write_grey_image("g/a/x.png", 16, 8, 0x11);
    write_grey_image("g/b.png", 16, 8, 0x23);
    run_out_of_memory(batch_succeeds);
    CHECK_EQUAL(first_byte("o/b-default.png"), 0x22);
    run_out_of_memory(check_succeeds);
    CHECK_EQUAL(first_byte("o/b.actual.png"), 0x22);
}

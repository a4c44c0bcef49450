#include "base/jobs.h"
#include "support/test.h"

typedef struct Tally {
    Context *context;
    atomic_int runs[1000], in_use[7], clashes;
} Tally;

static void count_run(void *data, size_t index, int worker)
{
    Tally *tally = data;
    tally->clashes += tally->in_use[worker]++;
    tally->runs[index]++;
    tally->in_use[worker]--;
}

TEST(every_job_runs_once_and_no_two_share_a_worker)
{
    Context *context = ombra_context_create(&(ombra_context_desc){.threads = 7}, NULL);
    for (size_t count = 0; count <= 1000; count += 1 + count / 8) {
        Tally tally = {.context = context};
        CHECK(parallel_for(context, count, count_run, &tally));
        for (size_t i = 0; i < COUNT_OF(tally.runs); i++)
            CHECK_EQUAL(tally.runs[i], i < count);
        CHECK_EQUAL(tally.clashes, 0);
    }
    ombra_context_destroy(context);
}

static void fail_at_once(void *data, size_t index, int worker)
{
    Tally *tally = data;
    (void)index;
    count_run(data, 0, worker);
    record_failure(tally->context, OMBRA_ERROR, "a bell \a in a name");
}

TEST(a_failure_drops_the_jobs_not_yet_begun)
{
    Tally tally = {.context = test_context()};
    CHECK(!parallel_for(test_context(), 1000, fail_at_once, &tally));
    CHECK(tally.runs[0] <= test_context()->desc.threads);
    CHECK_CONTAINS(test_failure(), "a bell ? in a name");
}

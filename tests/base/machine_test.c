#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */
#include "base/machine.h"

#include <math.h>
#include <sched.h>

#include "support/test.h"

TEST(threads_follow_the_affinity_mask)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET((size_t)sched_getcpu(), &mask);
    CHECK(sched_setaffinity(0, sizeof mask, &mask) == 0);
    CHECK_EQUAL(machine_threads(), 1);
}

TEST(cgroup_v2_gives_the_tightest_limit_on_the_way_up)
{
    CHECK(isinf(cgroup_processors(test_path(""))) && isinf(cgroup_memory(test_path(""))));
    test_write_text("proc/self/cgroup", "0::/jobs/a:b\n");
    test_write_text("sys/fs/cgroup/jobs/a:b/cpu.max", "max 100000\n");
    test_write_text("sys/fs/cgroup/jobs/a:b/memory.max", "max\n");
    test_write_text("sys/fs/cgroup/other/memory.max", "1000\n");
    test_write_text("sys/fs/memory.max", "1000\n");
    CHECK(isinf(cgroup_processors(test_path(""))) && isinf(cgroup_memory(test_path(""))));
    test_write_text("sys/fs/cgroup/jobs/cpu.max", "125000 50000\n");
    test_write_text("sys/fs/cgroup/jobs/memory.max", "8589934592\n");
    test_write_text("sys/fs/cgroup/jobs/a:b/memory.max", "6442450944\n");
    CHECK_EQUAL(cgroup_processors(test_path("")), 2.5);
    CHECK_EQUAL(cgroup_memory(test_path("")), 6442450944);
}

TEST(cgroup_v1_has_a_tree_for_each_controller)
{
    test_write_text("proc/self/cgroup", "5:cpuset:/\n4:memory:/job\n3:cpu,cpuacct:/task\n0::/\n");
    test_write_text("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    test_write_text("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    test_write_text("sys/fs/cgroup/cpu,cpuacct/task/cpu.cfs_quota_us", "50000\n");
    test_write_text("sys/fs/cgroup/cpu,cpuacct/task/cpu.cfs_period_us", "100000\n");
    test_write_text("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    test_write_text("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1073741824\n");
    CHECK_EQUAL(cgroup_processors(test_path("")), 0.5);
    CHECK_EQUAL(cgroup_memory(test_path("")), 1 << 30);
}

TEST(a_container_has_its_cgroup_at_the_top)
{
    test_write_text("proc/self/cgroup", "4:memory:/docker/0123abcd\n");
    test_write_text("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
    CHECK_EQUAL(cgroup_memory(test_path("")), 1 << 29);
}

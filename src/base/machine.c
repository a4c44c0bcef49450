#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "base/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *ombra_isa_name(ombra_isa isa)
{
    static const char *const names[] = {"best", "baseline", "avx2", "avx512", "neon"};
    return (unsigned)isa <= OMBRA_ISA_NEON ? names[isa] : "unknown";
}

bool ombra_isa_supported(ombra_isa isa)
{
#if defined(__x86_64__)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
    if (isa == OMBRA_ISA_AVX2)
        return avx2;
    if (isa == OMBRA_ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#elif defined(__aarch64__)
    if (isa == OMBRA_ISA_NEON)
        return true;
#endif
    return isa == OMBRA_ISA_BEST || isa == OMBRA_ISA_BASELINE;
}

ombra_isa machine_best_isa(void)
{
    ombra_isa isa = OMBRA_ISA_NEON;
    while (!ombra_isa_supported(isa))
        isa--;
    return isa;
}

/* The first or second word of a file. No limit is written "max" or -1, or has no file. */
static double read_limit(const char *folder, const char *name, int word)
{
    char path[PATH_MAX + 32], words[2][32] = {0};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    long long limit =
        fscanf(file, "%31s %31s", words[0], words[1]) > word ? strtoll(words[word], NULL, 10) : 0;
    fclose(file);
    return limit > 0 ? (double)limit : INFINITY;
}

/* Quota over period. Where a version has no files that is NaN, which fmin() passes over. */
static double processor_limit(const char *folder)
{
    return fmin(read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1),
                read_limit(folder, "cpu.cfs_quota_us", 0) / read_limit(folder, "cpu.cfs_period_us", 0));
}

static double memory_limit(const char *folder)
{
    return fmin(read_limit(folder, "memory.max", 0), read_limit(folder, "memory.limit_in_bytes", 0));
}

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH", with no controllers for v2. A container has its own
 * cgroup mounted at the top, where the walk up the path ends. */
static double cgroup_limit(const char *root, const char *controller, double (*limit_in)(const char *folder))
{
    char line[PATH_MAX], folder[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return INFINITY;
    double limit = INFINITY;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (!path || (*controllers && !strstr(controllers, controller)))
            continue;
        int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s/", root, controllers, path);
        const char *top = folder + length - strlen(path) - 1;
        for (char *slash; (size_t)length < sizeof folder && (slash = strrchr(folder, '/')) >= top;) {
            *slash = 0;
            limit = fmin(limit, limit_in(folder));
        }
    }
    fclose(file);
    return limit;
}

double cgroup_processors(const char *root)
{
    return cgroup_limit(root, "cpu", processor_limit);
}

double cgroup_memory(const char *root)
{
    return cgroup_limit(root, "memory", memory_limit);
}

int machine_threads(void)
{
    cpu_set_t mask; /* too small only on a machine with more processors than OMBRA_MAX_THREADS */
    int allowed =
        sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin(fmin(allowed, ceil(cgroup_processors(""))), OMBRA_MAX_THREADS));
}

size_t machine_memory(void)
{
    return (size_t)fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), cgroup_memory(""));
}

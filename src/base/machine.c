#include "base/machine.h"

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

int machine_threads(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : count > OMBRA_MAX_THREADS ? OMBRA_MAX_THREADS : (int)count;
}

size_t machine_memory(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

/* One source, several instruction sets.
 *
 * The Makefile compiles each file named *.simd.c once for every instruction set. Such a file names what it
 * exports with VARIANT(), and its caller chooses at run time:
 *
 *     typedef void Blur(float *row, size_t count);       in the header
 *     DECLARE_VARIANTS(Blur, blur);
 *     void VARIANT(blur)(float *row, size_t count) {}    in blur.simd.c
 *     PICK_VARIANT(context->desc.isa, blur)(row, count); anywhere
 *
 * The type may also be a const struct of functions. A kernel that only other kernels call needs no choosing:
 * its header says `#define blur VARIANT(blur)`. */
#pragma once

#include "ombra.h"

#ifndef OMBRA_VARIANT
#define OMBRA_VARIANT baseline
#endif

#define VARIANT_JOIN(name, variant) name##_##variant
#define VARIANT_EXPAND(name, variant) VARIANT_JOIN(name, variant)
#define VARIANT(name) VARIANT_EXPAND(name, OMBRA_VARIANT)

#define DECLARE_VARIANTS(Type, name) \
    extern Type name##_baseline, name##_avx2, name##_avx512, name##_neon, name##_trace

#if defined(__x86_64__)
#define PICK_VARIANT(isa, name) \
    ((isa) == OMBRA_ISA_AVX512 ? &name##_avx512 : (isa) == OMBRA_ISA_AVX2 ? &name##_avx2 : &name##_baseline)
#elif defined(__aarch64__)
#define PICK_VARIANT(isa, name) ((isa) == OMBRA_ISA_NEON ? &name##_neon : &name##_baseline)
#else
#define PICK_VARIANT(isa, name) ((void)(isa), &name##_baseline)
#endif

whimbrel_library(learn_cpu PUBLIC whimbrel_learn hwy::hwy)
# Unlike the other kernels, these gain from the bfloat16 instructions that come with Highway's Zen 4 target.
target_compile_definitions(whimbrel_learn_cpu PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")

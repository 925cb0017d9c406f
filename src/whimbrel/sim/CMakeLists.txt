find_package(hwy CONFIG REQUIRED GLOBAL)
find_package(TBB CONFIG REQUIRED)

# Highway, dispatching between SSE2, AVX2 and AVX-512, or to NEON. Other targets add only build time.
add_library(whimbrel_simd INTERFACE)
target_link_libraries(whimbrel_simd INTERFACE hwy::hwy)
target_compile_definitions(whimbrel_simd INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_NEON_BF16|HWY_ALL_SVE)")

whimbrel_library(sim PUBLIC whimbrel_world PRIVATE whimbrel_simd TBB::tbb opencv_imgproc)

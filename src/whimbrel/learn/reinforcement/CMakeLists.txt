find_package(TBB CONFIG REQUIRED)

whimbrel_library(learn_reinforcement PUBLIC whimbrel_learn TBB::tbb PRIVATE whimbrel_simd)

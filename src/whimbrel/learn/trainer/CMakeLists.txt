find_package(TBB CONFIG REQUIRED)
# LibTorch's own CMake package warns of a profiler that its build leaves out.
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(C10_LIBRARY c10 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(whimbrel-train ${sources})
target_link_libraries(whimbrel-train PRIVATE whimbrel_learn_cpu ${TORCH_CPU_LIBRARY} ${C10_LIBRARY} TBB::tbb)
target_compile_definitions(whimbrel-train PRIVATE AT_PER_OPERATOR_HEADERS)  # They compile in a third of the time.
add_dependencies(product whimbrel-train)
set_source_files_properties(optimizer.cc operators.cc PROPERTIES COMPILE_OPTIONS -O3)

find_package(TBB CONFIG REQUIRED)
# LibTorch's own CMake package warns of a profiler that its build leaves out.
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(C10_LIBRARY c10 REQUIRED)
find_library(TORCH_CUDA_LIBRARY torch_cuda)

# Not a whimbrel_library, since LibTorch must stay out of the installed one.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main.cc$")
add_library(whimbrel_learn_trainer STATIC ${sources})
target_link_libraries(whimbrel_learn_trainer PUBLIC whimbrel_learn_cpu ${TORCH_CPU_LIBRARY} ${C10_LIBRARY} TBB::tbb)
target_compile_definitions(whimbrel_learn_trainer PUBLIC AT_PER_OPERATOR_HEADERS)  # They compile in a third of the time.
set_source_files_properties(optimizer.cc processor_learner.cc PROPERTIES COMPILE_OPTIONS -O3)

add_executable(whimbrel-train main.cc)
target_link_libraries(whimbrel-train PRIVATE whimbrel_learn_trainer)
if(TORCH_CUDA_LIBRARY)  # Nothing calls it: loading it registers the GPU's kernels.
  target_link_libraries(whimbrel-train PRIVATE -Wl,--no-as-needed ${TORCH_CUDA_LIBRARY} -Wl,--as-needed)
endif()
add_dependencies(product whimbrel-train)

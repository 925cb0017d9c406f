find_package(gz-transport CONFIG REQUIRED)

whimbrel_library(link_gazebo PUBLIC whimbrel_core PRIVATE gz-transport::core)

# GCC 15 sees a false one in gz-transport's own templates.
target_compile_options(whimbrel_link_gazebo PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

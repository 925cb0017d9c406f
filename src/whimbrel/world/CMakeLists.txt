find_package(embree 4 CONFIG REQUIRED GLOBAL)
find_package(TBB CONFIG REQUIRED)

whimbrel_library(world PUBLIC whimbrel_core embree PRIVATE TBB::tbb opencv_imgproc opencv_imgcodecs)

file(GLOB_RECURSE generators CONFIGURE_DEPENDS generate/*.cc)
target_sources(whimbrel_world PRIVATE ${generators})
add_subdirectory(sdf)

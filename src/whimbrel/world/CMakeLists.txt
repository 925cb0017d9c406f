find_package(embree 4 CONFIG REQUIRED GLOBAL)

whimbrel_library(world PUBLIC whimbrel_core embree PRIVATE opencv_imgproc opencv_imgcodecs)

file(GLOB_RECURSE generators CONFIGURE_DEPENDS generate/*.cc)
target_sources(whimbrel_world PRIVATE ${generators})
add_subdirectory(sdf)

find_package(TBB CONFIG REQUIRED)

whimbrel_library(data PUBLIC whimbrel_core PRIVATE opencv_imgcodecs opencv_imgproc TBB::tbb)
set_source_files_properties(picture.cc likeness.cc PROPERTIES COMPILE_OPTIONS -O3)

find_package(pugixml CONFIG REQUIRED)
file(GLOB boxes CONFIGURE_DEPENDS boxes/*.cc)
target_sources(whimbrel_data PRIVATE ${boxes})
target_link_libraries(whimbrel_data PRIVATE pugixml::pugixml)

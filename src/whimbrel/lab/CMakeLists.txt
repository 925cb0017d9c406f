find_package(TBB CONFIG REQUIRED)

whimbrel_library(lab PUBLIC whimbrel_sim whimbrel_world_sdf PRIVATE TBB::tbb opencv_imgproc opencv_imgcodecs)

file(GLOB skills CONFIGURE_DEPENDS altitude/*.cc)
target_sources(whimbrel_lab PRIVATE ${skills})
target_link_libraries(whimbrel_lab PUBLIC whimbrel_learn)

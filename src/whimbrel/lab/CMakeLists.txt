find_package(TBB CONFIG REQUIRED)

whimbrel_library(lab
  PUBLIC whimbrel_sim whimbrel_world_sdf whimbrel_flight whimbrel_skills whimbrel_data whimbrel_infer whimbrel_learn
    whimbrel_cluster
  PRIVATE TBB::tbb opencv_imgproc opencv_imgcodecs)

file(GLOB skills CONFIGURE_DEPENDS */*.cc)
target_sources(whimbrel_lab PRIVATE ${skills})
target_link_libraries(whimbrel_lab PUBLIC whimbrel_learn_reinforcement)

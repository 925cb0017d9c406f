find_package(CLI11 CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

# Each file in commands/ registers itself. An onboard build has only those in commands/onboard/.
file(GLOB sources CONFIGURE_DEPENDS *.cc fly/*.cc commands/onboard/*.cc)
add_executable(whimbrel ${sources})
target_compile_definitions(whimbrel PRIVATE WHIMBREL_VERSION="${PROJECT_VERSION}")
target_link_libraries(whimbrel PRIVATE whimbrel_core whimbrel_report CLI11::CLI11 TBB::tbb)
target_link_libraries(whimbrel PRIVATE whimbrel_infer opencv_imgcodecs opencv_imgproc opencv_videoio)
target_link_libraries(whimbrel PRIVATE whimbrel_link_mavlink)
target_link_libraries(whimbrel PRIVATE whimbrel_flight whimbrel_link_camera whimbrel_link_lidar whimbrel_report)
add_dependencies(product whimbrel)

if(NOT WHIMBREL_ONBOARD)
  file(GLOB sources CONFIGURE_DEPENDS commands/*.cc)
  target_sources(whimbrel PRIVATE ${sources})
  target_link_libraries(whimbrel PRIVATE whimbrel_serve)
  target_link_libraries(whimbrel PRIVATE whimbrel_lab whimbrel_link_gazebo opencv_imgproc opencv_imgcodecs)
endif()

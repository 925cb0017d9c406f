find_package(TBB CONFIG REQUIRED)

add_executable(worlds_and_sensors worlds_and_sensors.cc)
target_link_libraries(worlds_and_sensors PRIVATE whimbrel_lab hwy::hwy TBB::tbb)

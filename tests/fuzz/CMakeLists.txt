# The targets, which fuzz_test replays in every build, and `./run fuzz` drives with libFuzzer.
add_library(whimbrel_fuzz OBJECT labels.cc packets.cc texts.cc)
target_compile_options(whimbrel_fuzz PRIVATE -O0)
target_include_directories(whimbrel_fuzz PUBLIC ..)
target_link_libraries(whimbrel_fuzz PUBLIC
  whimbrel_flight whimbrel_learn whimbrel_link_lidar whimbrel_link_sitl whimbrel_world_sdf GTest::gtest)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cc)
target_compile_options(fuzzer PRIVATE -O0)
target_link_libraries(fuzzer PRIVATE whimbrel_fuzz)

# Only the parsers report their coverage, since that would slow everything else in the same build.
function(trace_coverage library)
  get_target_property(folder whimbrel_${library} SOURCE_DIR)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB sources ${ARGN})
  set_property(SOURCE ${sources} TARGET_DIRECTORY whimbrel_${library} APPEND PROPERTY COMPILE_OPTIONS
    -fsanitize=fuzzer-no-link)
endfunction()

if(WHIMBREL_SANITIZE STREQUAL address)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  trace_coverage(core config*.cc csv.cc text*.cc)
  trace_coverage(data values.cc boxes/coco*.cc boxes/voc*.cc boxes/formats.cc boxes/yolo*.cc)
  trace_coverage(flight log_entries.cc log_read*.cc log_summary.cc)
  trace_coverage(learn backbone_weights.cc)
  trace_coverage(link_lidar protocol.cc)
  trace_coverage(link_mavlink session.cc telemetry.cc wire.cc)
  trace_coverage(link_sitl *_back_end.cc)
  trace_coverage(world_sdf material_script.cc)
endif()

find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

if(NOT WHIMBREL_ONBOARD)
  add_subdirectory(fuzz)
endif()

# tests/a/b/*.cc become the program a_b_test, which tests the library whimbrel_a_b.
file(GLOB_RECURSE all_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
foreach(source IN LISTS all_tests)
  cmake_path(GET source PARENT_PATH folder)
  string(REPLACE "/" "_" name ${folder})
  if(NOT TARGET whimbrel_${name})
    continue()  # An onboard build leaves this folder out.
  endif()
  if(NOT TARGET ${name}_test)
    add_executable(${name}_test)
    target_compile_options(${name}_test PRIVATE -O0)
    target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name}_test PRIVATE whimbrel_${name} GTest::gmock_main rapidcheck)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
  target_sources(${name}_test PRIVATE ${source})
endforeach()

add_executable(mavlink_pilot link/mavlink/pilot.cc)
target_compile_options(mavlink_pilot PRIVATE -O0)
target_link_libraries(mavlink_pilot PRIVATE whimbrel_link_mavlink)

cmake_minimum_required(VERSION 3.28)
project(whimbrel VERSION 0.1.0 LANGUAGES C CXX)

option(WHIMBREL_TESTS "Build the tests" OFF)
option(WHIMBREL_ONBOARD "Leave out training, simulation and Gazebo" OFF)
set(WHIMBREL_SANITIZE "" CACHE STRING "Check the program as it runs: address or thread")

include(cmake/Settings.cmake)
if(WHIMBREL_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()
include(cmake/Targets.cmake)

set(folders core infer skills flight link report)
if(NOT WHIMBREL_ONBOARD)
  list(APPEND folders cluster world sim data learn lab serve)
endif()
foreach(folder IN LISTS folders ITEMS cli)
  add_subdirectory(src/whimbrel/${folder})
endforeach()

if(NOT WHIMBREL_ONBOARD)
  add_subdirectory(python)
endif()

include(cmake/Install.cmake)

if(WHIMBREL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT WHIMBREL_ONBOARD)
    add_subdirectory(benchmarks)
  endif()
endif()

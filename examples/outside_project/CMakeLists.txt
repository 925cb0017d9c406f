cmake_minimum_required(VERSION 3.28)
project(one_flight LANGUAGES C CXX)

find_package(whimbrel 0.1 CONFIG REQUIRED)
add_executable(one_flight one_flight.cc)
target_link_libraries(one_flight PRIVATE whimbrel::whimbrel)

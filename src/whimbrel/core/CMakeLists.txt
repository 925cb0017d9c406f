find_package(Eigen3 CONFIG REQUIRED GLOBAL)
find_package(fmt CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(OpenCV CONFIG REQUIRED GLOBAL)
find_package(spdlog CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)

whimbrel_library(core
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json opencv_core
  PRIVATE opencv_imgcodecs opencv_imgproc yaml-cpp::yaml-cpp spdlog::spdlog indicators::indicators)
set_source_files_properties(resize.cc PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(whimbrel_core PRIVATE ${CMAKE_DL_LIBS})

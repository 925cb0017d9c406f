find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(CURL REQUIRED)

whimbrel_library(learn PUBLIC whimbrel_data whimbrel_infer PRIVATE ONNX::onnx_proto protobuf::libprotobuf CURL::libcurl)

set_source_files_properties(local_contrast.cc PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(cpu)
file(GLOB detection CONFIGURE_DEPENDS detection/*.cc)
target_sources(whimbrel_learn PRIVATE ${detection})

add_subdirectory(trainer)
add_subdirectory(reinforcement)

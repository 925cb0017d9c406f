find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)

whimbrel_library(learn PUBLIC whimbrel_data whimbrel_infer PRIVATE ONNX::onnx_proto protobuf::libprotobuf)

add_subdirectory(trainer)

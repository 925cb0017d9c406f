find_package(Protobuf CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(TBB CONFIG REQUIRED)

whimbrel_library(learn PUBLIC whimbrel_data whimbrel_infer PRIVATE whimbrel_cluster protobuf::libprotobuf CURL::libcurl TBB::tbb)

# ONNX's own library registers its schema with Protobuf, which aborts a Python that has also imported `onnx`.
# The lite form registers nothing.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
set(schema ${CMAKE_CURRENT_BINARY_DIR}/onnx/onnx-ml.pb)
add_custom_command(OUTPUT ${schema}.h ${schema}.cc COMMENT "Generating the ONNX classes"
  COMMAND protobuf::protoc --proto_path=${Python_STDLIB}/site-packages --cpp_out=lite:${CMAKE_CURRENT_BINARY_DIR} onnx/onnx-ml.proto)
add_custom_target(onnx_classes DEPENDS ${schema}.h)
add_dependencies(generated onnx_classes)
add_dependencies(whimbrel_learn onnx_classes)
target_sources(whimbrel_learn PRIVATE ${schema}.cc)
set_source_files_properties(${schema}.cc PROPERTIES COMPILE_OPTIONS -w)
target_include_directories(whimbrel_learn SYSTEM BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

set_source_files_properties(local_contrast.cc PROPERTIES COMPILE_OPTIONS -O3)

add_subdirectory(cpu)
file(GLOB detection CONFIGURE_DEPENDS detection/*.cc)
target_sources(whimbrel_learn PRIVATE ${detection})

add_subdirectory(trainer)
add_subdirectory(reinforcement)

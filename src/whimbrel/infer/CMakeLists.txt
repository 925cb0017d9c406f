find_package(onnxruntime CONFIG REQUIRED)
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime/core/session REQUIRED)

whimbrel_library(infer PUBLIC whimbrel_core PRIVATE onnxruntime::onnxruntime)
target_include_directories(whimbrel_infer SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})

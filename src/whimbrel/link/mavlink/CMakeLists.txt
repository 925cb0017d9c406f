find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(mavlink_asio REQUIRED IMPORTED_TARGET asio)

set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
add_custom_command(
  OUTPUT ${headers}/mavlink/common/mavlink.h
  COMMAND Python::Interpreter -m pymavlink.tools.mavgen --lang C --wire-protocol 2.0 --no-validate
    --output ${headers}/mavlink ${Python_STDLIB}/site-packages/pymavlink/dialects/v20/common.xml > mavgen.log
  COMMENT "Generating the MAVLink headers"
  VERBATIM)
add_custom_target(mavlink_headers DEPENDS ${headers}/mavlink/common/mavlink.h)
add_dependencies(generated mavlink_headers)

whimbrel_library(link_mavlink PUBLIC whimbrel_core PRIVATE PkgConfig::mavlink_asio Threads::Threads)
target_include_directories(whimbrel_link_mavlink SYSTEM PUBLIC ${headers})
add_dependencies(whimbrel_link_mavlink mavlink_headers)

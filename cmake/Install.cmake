# A wheel keeps its programs and data in folders of their own, which pip moves into the same layout.
set(bin bin)
set(share share)
if(SKBUILD)
  set(bin ${SKBUILD_SCRIPTS_DIR})
  set(share ${SKBUILD_DATA_DIR}/share)
endif()

install(TARGETS whimbrel DESTINATION ${bin})
if(TARGET whimbrel-train)
  install(TARGETS whimbrel-train DESTINATION ${bin})
endif()
install(DIRECTORY ${shipped_folders} DESTINATION ${share}/whimbrel PATTERN __pycache__ EXCLUDE)
install(FILES completions/whimbrel.bash DESTINATION ${share}/bash-completion/completions RENAME whimbrel)
install(FILES completions/whimbrel.zsh DESTINATION ${share}/zsh/site-functions RENAME _whimbrel)
install(FILES completions/whimbrel.fish DESTINATION ${share}/fish/vendor_completions.d)
if(SKBUILD)
  return()
endif()

# Other projects link all the folders as one shared library, so that they need find only what its headers name.
get_property(libraries GLOBAL PROPERTY whimbrel_libraries)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(library SHARED ${objects})
set_target_properties(library PROPERTIES OUTPUT_NAME whimbrel EXPORT_NAME whimbrel LINKER_LANGUAGE CXX
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(library PRIVATE ${libraries}
  INTERFACE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json opencv_core $<TARGET_NAME_IF_EXISTS:embree>)
target_include_directories(library INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(library INTERFACE cxx_std_20)
add_dependencies(product library)

install(TARGETS library EXPORT whimbrel-targets DESTINATION lib)
install(DIRECTORY src/whimbrel DESTINATION include FILES_MATCHING PATTERN *.h PATTERN cli EXCLUDE PATTERN trainer EXCLUDE)
install(EXPORT whimbrel-targets NAMESPACE whimbrel:: DESTINATION lib/cmake/whimbrel)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(whimbrel-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/whimbrel-config.cmake.in whimbrel-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/whimbrel-config.cmake ${PROJECT_BINARY_DIR}/whimbrel-config-version.cmake
  DESTINATION lib/cmake/whimbrel)

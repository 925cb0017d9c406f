# What `./run` needs, and the generated sources that the linters need.
add_custom_target(product)
add_custom_target(generated)

# whimbrel_library(NAME LINKS...) makes whimbrel_NAME from the .cc files of the current folder.
function(whimbrel_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(whimbrel_${name} STATIC ${sources})
  target_include_directories(whimbrel_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(whimbrel_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY whimbrel_libraries whimbrel_${name})
endfunction()

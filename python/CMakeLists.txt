find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED PATHS ${Python_SITELIB}/nanobind/cmake)

set(package ${PROJECT_BINARY_DIR}/python/whimbrel)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS binding.cc)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE whimbrel_lab)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(product _core)

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/whimbrel whimbrel/*.py* whimbrel/py.typed)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/whimbrel/${source} ${package}/${source} SYMBOLIC)
endforeach()

# The module finds the shipped files beside its own folder, as the program does.
file(CREATE_LINK ${PROJECT_BINARY_DIR}/share ${PROJECT_BINARY_DIR}/python/share SYMBOLIC)

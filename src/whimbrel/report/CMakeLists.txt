find_package(inja CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

whimbrel_library(report
  PUBLIC whimbrel_core opencv_imgcodecs opencv_videoio
  PRIVATE pantor::inja TBB::tbb opencv_imgproc)

# The page's template and style are compiled in.
file(READ page.html page)
file(READ page.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html page.css)
file(CONFIGURE OUTPUT page_template.h @ONLY CONTENT [[
constexpr const char* kPage = R"page(@page@)page";
constexpr const char* kStyle = R"style(@style@)style";
]])
target_include_directories(whimbrel_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

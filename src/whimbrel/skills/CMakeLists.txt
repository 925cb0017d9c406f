whimbrel_library(skills PUBLIC whimbrel_core whimbrel_infer PRIVATE opencv_imgproc)
file(GLOB sources CONFIGURE_DEPENDS */*.cc)
target_sources(whimbrel_skills PRIVATE ${sources})

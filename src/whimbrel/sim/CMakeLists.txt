find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

whimbrel_library(sim PUBLIC whimbrel_world PRIVATE hwy::hwy TBB::tbb opencv_imgproc)

find_package(embree 4 CONFIG REQUIRED GLOBAL)

whimbrel_library(world PUBLIC whimbrel_core embree PRIVATE opencv_imgproc opencv_imgcodecs)

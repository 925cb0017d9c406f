find_package(assimp CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(sdformat CONFIG REQUIRED)

whimbrel_library(world_sdf
  PUBLIC whimbrel_world
  PRIVATE assimp::assimp pugixml::pugixml sdformat::sdformat opencv_imgproc opencv_imgcodecs)

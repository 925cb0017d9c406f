find_package(Threads REQUIRED)

whimbrel_library(link_lidar PUBLIC whimbrel_core Threads::Threads)

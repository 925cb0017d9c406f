find_package(TBB CONFIG REQUIRED)
# Unlike FindMPI, this compiles nothing, and brings none of the flags that MPICH was built with.
find_library(MPI_LIBRARY mpi REQUIRED)

whimbrel_library(cluster PUBLIC whimbrel_core PRIVATE ${MPI_LIBRARY} TBB::tbb)
target_compile_definitions(whimbrel_cluster PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
set_source_files_properties(ranks.cc PROPERTIES COMPILE_OPTIONS -O3)

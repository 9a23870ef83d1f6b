# Read by CMake, as its toolchain file, while pip compiles ur-rtde.
set(EXAMPLES OFF CACHE BOOL "" FORCE)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
# The driver waits on sockets, so optimising harder only lengthens the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "")
# ur-rtde would clone an older pybind11. This folder's CMakeLists.txt stands in for the clone.
set(FETCHCONTENT_SOURCE_DIR_PYBIND11-SRC "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "")

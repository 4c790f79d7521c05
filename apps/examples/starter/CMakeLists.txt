cmake_minimum_required(VERSION 3.25)
project(peak CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# An installed sheaf or, with -DSHEAF_GIT=URL, one that is built along with this project.
if(SHEAF_GIT)
  include(FetchContent)
  FetchContent_Declare(sheaf GIT_REPOSITORY ${SHEAF_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(sheaf)
else()
  find_package(sheaf REQUIRED)
endif()

add_executable(peak peak.cpp)
target_link_libraries(peak PRIVATE sheaf::cli)

enable_testing()
add_executable(peak_test peak_test.cpp)
target_link_libraries(peak_test PRIVATE sheaf::cli)
add_test(NAME peak COMMAND peak_test)

sheaf_add_library(testing memory_file_system.cpp testing.cpp)
target_link_libraries(sheaf_testing PUBLIC sheaf::engine sheaf::formats)

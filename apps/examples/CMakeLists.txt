foreach(example inverted_index join kmeans netstrings secondary_sort sessions trades)
  sheaf_add_program(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE sheaf::cli)
  set_target_properties(example_${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# The starter is a project of its own. Here it only meets the compiler's warnings and the linter.
add_library(example_starter OBJECT starter/peak.cpp starter/peak_test.cpp)
sheaf_configure(example_starter)
target_link_libraries(example_starter PRIVATE sheaf::cli)

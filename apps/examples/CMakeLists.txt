foreach(example inverted_index join kmeans netstrings secondary_sort sessions trades)
  sheaf_add_program(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE sheaf::cli)
  set_target_properties(example_${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

set(generator
  generate.cpp
  generate_lines.cpp
  generate_records.cpp
  generate_tables.cpp
  generate_text.cpp
  generate_tree.cpp
  generate_vocabulary.cpp)
sheaf_add_program(sheaf-generate ${generator})
sheaf_join_sources(sheaf-generate ${generator})
target_link_libraries(sheaf-generate PRIVATE fmt::fmt)

sheaf_add_program(sheaf-bench-harness harness_runs.cpp)
target_link_libraries(sheaf-bench-harness PRIVATE sheaf::testing)

sheaf_add_program(sheaf-bench-jobs jobs.cpp)
target_link_libraries(sheaf-bench-jobs PRIVATE sheaf::cli)

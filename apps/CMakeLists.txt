sheaf_add_library(cli
  cli/arguments.cpp
  cli/cat_command.cpp
  cli/console.cpp
  cli/driver.cpp
  cli/get_command.cpp
  cli/inspect_command.cpp
  cli/option_flags.cpp
  cli/plan_command.cpp
  cli/run_command.cpp
  cli/signals.cpp
  jobs/aggregate.cpp
  jobs/grep.cpp
  jobs/group.cpp
  jobs/jobs.cpp
  jobs/keyed.cpp
  jobs/word_count.cpp)

find_path(SHEAF_CLI11_INCLUDE CLI/App.hpp REQUIRED)
target_include_directories(sheaf_cli SYSTEM PRIVATE ${SHEAF_CLI11_INCLUDE})
target_compile_definitions(sheaf_cli PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
target_link_libraries(sheaf_cli
  PUBLIC sheaf::engine sheaf::formats
  PRIVATE fmt::fmt spdlog::spdlog TBB::tbb PkgConfig::SheafRe2)

sheaf_add_program(sheaf main.cpp)
target_link_libraries(sheaf PRIVATE sheaf::cli)

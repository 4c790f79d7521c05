add_subdirectory(testing)

sheaf_add_library(cli
  cli/arguments.cpp
  cli/bench_command.cpp
  cli/cat_command.cpp
  cli/check_command.cpp
  cli/command.cpp
  cli/comparison.cpp
  cli/console.cpp
  cli/driver.cpp
  cli/freeze_command.cpp
  cli/get_command.cpp
  cli/inspect_command.cpp
  cli/jar_command.cpp
  cli/jar_settings.cpp
  cli/jvm_command.cpp
  cli/manual.cpp
  cli/option_flags.cpp
  cli/phrases.cpp
  cli/plan_command.cpp
  cli/printer.cpp
  cli/record_printing.cpp
  cli/report.cpp
  cli/run_command.cpp
  cli/signals.cpp
  cli/stage_command.cpp
  cli/streaming_command.cpp
  cli/submit_command.cpp
  cli/summary.cpp
  jobs/aggregate.cpp
  jobs/decimal_sum.cpp
  jobs/directory_key.cpp
  jobs/distinct.cpp
  jobs/grep.cpp
  jobs/group.cpp
  jobs/group_settings.cpp
  jobs/jobs.cpp
  jobs/keep.cpp
  jobs/keyed.cpp
  jobs/operand.cpp
  jobs/word_count.cpp
  process/access_log.cpp
  process/file_facts.cpp
  process/spawn.cpp
  process/supervisor.cpp
  process/tracer.cpp
  slurm/slurm.cpp
  streaming/aggregators.cpp
  streaming/child.cpp
  streaming/command_words.cpp
  streaming/dependencies.cpp
  streaming/feed_log.cpp
  streaming/hadoop_command.cpp
  streaming/key_specs.cpp
  streaming/properties.cpp
  streaming/stream_job.cpp
  streaming/stream_settings.cpp)

# The report's page becomes a string literal.
file(READ cli/report_page.html report_page)
file(CONFIGURE OUTPUT report_page.inc CONTENT "R\"page(@report_page@)page\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/report_page.html)
target_include_directories(sheaf_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

target_include_directories(sheaf_cli PRIVATE ${PROJECT_SOURCE_DIR}/engine/internal)

find_path(SHEAF_CLI11_INCLUDE CLI/App.hpp REQUIRED)
target_include_directories(sheaf_cli SYSTEM PRIVATE ${SHEAF_CLI11_INCLUDE})
target_compile_definitions(sheaf_cli PRIVATE SHEAF_VERSION="${PROJECT_VERSION}")
target_link_libraries(sheaf_cli
  PUBLIC sheaf::engine sheaf::formats sheaf::testing
  PRIVATE fmt::fmt spdlog::spdlog TBB::tbb Boost::filesystem PkgConfig::SheafRe2)

sheaf_add_program(sheaf main.cpp)
target_link_libraries(sheaf PRIVATE sheaf::cli)
if(PROJECT_IS_TOP_LEVEL AND NOT SHEAF_FUZZ)
  add_custom_command(TARGET sheaf POST_BUILD COMMAND sheaf --manual > ${PROJECT_BINARY_DIR}/sheaf.1
                     BYPRODUCTS ${PROJECT_BINARY_DIR}/sheaf.1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(java)
endif()
if(SHEAF_BUILD_TESTS)
  add_subdirectory(examples)
endif()

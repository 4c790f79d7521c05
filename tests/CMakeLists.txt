find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(sheaf_fuzz_targets STATIC fuzz/tables.cpp fuzz/targets.cpp)
sheaf_configure(sheaf_fuzz_targets)
sheaf_join_sources(sheaf_fuzz_targets fuzz/tables.cpp fuzz/targets.cpp)
target_include_directories(sheaf_fuzz_targets PUBLIC .)
target_link_libraries(sheaf_fuzz_targets PUBLIC sheaf::testing)

if(SHEAF_FUZZ)
  sheaf_add_program(sheaf-fuzz fuzz/main.cpp)
  target_link_libraries(sheaf-fuzz PRIVATE sheaf_fuzz_targets -fsanitize=fuzzer)
  return()
endif()

# The C++ blocks of the guides, in their order, make one more test file.
set(guides "#include \"support/support.hpp\"\n// NOLINTBEGIN(misc-use-internal-linkage)\n")
foreach(guide writing-jobs testing-jobs)
  set(path ${PROJECT_SOURCE_DIR}/docs/${guide}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND guides "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
  endwhile()
endforeach()
string(APPEND guides "// NOLINTEND(misc-use-internal-linkage)\n")
string(REPLACE "int main(" "int guide_main(" guides "${guides}")
file(CONFIGURE OUTPUT guides_test.cpp CONTENT "@guides@" @ONLY)

set(suites api/check api/java api/job api/program engine/budget engine/encoding engine/fault engine/shuffle
           engine/sink engine/sorter engine/split formats/damage)
list(TRANSFORM suites APPEND _test.cpp OUTPUT_VARIABLE sources)
sheaf_add_program(sheaf-tests support/support.cpp ${sources} ${CMAKE_CURRENT_BINARY_DIR}/guides_test.cpp)
sheaf_join_sources(sheaf-tests ${sources})
target_compile_definitions(sheaf-tests PRIVATE SHEAF_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
                                               $<$<BOOL:${SHEAF_SANITIZED}>:SHEAF_SANITIZED>)
target_include_directories(sheaf-tests PRIVATE ${PROJECT_SOURCE_DIR}/engine
                                               ${PROJECT_SOURCE_DIR}/engine/internal)
target_link_libraries(sheaf-tests PRIVATE sheaf::cli sheaf_fuzz_targets TBB::tbb)
foreach(suite ${suites} guides)
  add_test(NAME ${suite} COMMAND sheaf-tests --source-file=*${suite}_test.cpp)
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
endforeach()

add_library(odd-file-system MODULE cli/odd_file_system.cpp)
sheaf_configure(odd-file-system)
set_target_properties(odd-file-system PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(suite cache commands compile_errors compression examples expressions formats
              hadoop_streaming inputs jobs json lookups options reliability reshaping round_trips
              schemas script_failures stages streaming table_properties table_values
              tables text)
  add_test(NAME cli/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  # The C++ suites look for leaks. Here that would take a quarter of each of thousands of runs.
  set_tests_properties(cli/${suite} PROPERTIES ENVIRONMENT_MODIFICATION ASAN_OPTIONS=set:detect_leaks=0
    ENVIRONMENT "SHEAF_BUILD=${PROJECT_BINARY_DIR};SHEAF_SANITIZED=$<$<BOOL:${SHEAF_SANITIZED}>:1>")
endforeach()

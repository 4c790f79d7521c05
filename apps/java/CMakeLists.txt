# The adapter for `sheaf jar`: a jar, and the engine as a library that the jar loads.

set(SHEAF_HADOOP_CLASSPATH "" CACHE STRING "The jars of Hadoop 3 that the Java part is compiled against")
string(REGEX REPLACE "[:*].*" "" first_entry "${SHEAF_HADOOP_CLASSPATH}")
if(NOT EXISTS "${first_entry}")
  message(STATUS "The Java part is left out, since SHEAF_HADOOP_CLASSPATH names no jars")
  return()
endif()
find_package(Java 11 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(SET jni_headers NORMALIZE ${javac}/../../include)

set(destination ${PROJECT_BINARY_DIR}/lib/sheaf)
set(jar ${destination}/sheaf-hadoop.jar)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS resources/*)
add_custom_command(OUTPUT ${jar} DEPENDS ${sources} ${resources} COMMENT "Building sheaf-hadoop.jar" VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  # Joining strings in the older way saves each program a slow start of the JVM's linker.
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 11 -encoding UTF-8 -XDstringConcat=inline -Xlint:all,-path
          $<$<BOOL:${SHEAF_WERROR}>:-Werror> -cp ${SHEAF_HADOOP_CLASSPATH} -d classes ${sources}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C classes . -C ${CMAKE_CURRENT_SOURCE_DIR}/resources .
  COMMAND_EXPAND_LISTS)

set(glue channel.cpp java_input.cpp java_program.cpp jvm.cpp natives.cpp submission.cpp)
add_library(sheaf-hadoop MODULE ${glue} ${jar})
sheaf_configure(sheaf-hadoop)
sheaf_join_sources(sheaf-hadoop ${glue})
set_target_properties(sheaf-hadoop PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${destination}
                      CXX_VISIBILITY_PRESET hidden)
target_include_directories(sheaf-hadoop PRIVATE .. ${PROJECT_SOURCE_DIR}/engine/internal)
target_link_libraries(sheaf-hadoop PRIVATE sheaf::cli fmt::fmt TBB::tbb)
target_include_directories(sheaf-hadoop SYSTEM PRIVATE ${jni_headers} ${jni_headers}/linux)
target_link_options(sheaf-hadoop PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:--as-needed)
add_dependencies(sheaf sheaf-hadoop)

install(TARGETS sheaf-hadoop DESTINATION lib/sheaf)
install(FILES ${jar} DESTINATION lib/sheaf)

# Compiler settings for one of sheaf's own targets. They do not reach a user's program.
function(sheaf_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${SHEAF_WERROR}>:-Werror>)
endfunction()

# Compiles those of the sources that share a directory as one file.
function(sheaf_join_sources target)
  if(SHEAF_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes a source that is joined to others for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    foreach(source ${ARGN})
      cmake_path(GET source PARENT_PATH directory)
      cmake_path(GET directory FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${group}")
    endforeach()
  endif()
endfunction()

# The library sheaf::NAME. Only include/ is public, so a layer cannot reach into another.
function(sheaf_add_library name)
  add_library(sheaf_${name} STATIC ${ARGN})
  add_library(sheaf::${name} ALIAS sheaf_${name})
  sheaf_configure(sheaf_${name})
  set_target_properties(sheaf_${name} PROPERTIES EXPORT_NAME ${name})
  # Other languages load the libraries as part of a module. Without the flag, calls get slower.
  set_target_properties(sheaf_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(sheaf_${name} PRIVATE -fno-semantic-interposition)
  sheaf_join_sources(sheaf_${name} ${ARGN})
  target_include_directories(sheaf_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

function(sheaf_add_program name)
  add_executable(${name} ${ARGN})
  sheaf_configure(${name})
endfunction()

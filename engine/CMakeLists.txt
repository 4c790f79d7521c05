sheaf_add_library(engine
  check/check.cpp
  check/check_report.cpp
  check/mismatch.cpp
  check/sample.cpp
  cluster/stages.cpp
  compare/compare.cpp
  compare/profile.cpp
  core/bytes.cpp
  core/counters.cpp
  core/encoding.cpp
  core/error.cpp
  core/exact_sum.cpp
  core/fields.cpp
  core/flags.cpp
  core/job.cpp
  core/record.cpp
  core/scan.cpp
  core/show.cpp
  core/type.cpp
  io/child.cpp
  io/file_system.cpp
  io/input.cpp
  io/input_opener.cpp
  io/native_file_system.cpp
  io/paths.cpp
  io/tolerance.cpp
  kept/cache.cpp
  kept/identity.cpp
  kept/task_file.cpp
  prepare/budget.cpp
  prepare/pair_store.cpp
  prepare/planned_job.cpp
  run/batch_stream.cpp
  run/destination.cpp
  run/keys.cpp
  run/map_phase.cpp
  run/named_outputs.cpp
  run/output_directory.cpp
  run/part_writer.cpp
  run/reduce_phase.cpp
  run/run.cpp
  run/sorted_pairs.cpp
  run/stage.cpp
  run/workers.cpp
  shuffle/compaction.cpp
  shuffle/merger.cpp
  shuffle/packed_key.cpp
  shuffle/ranges.cpp
  shuffle/run.cpp
  shuffle/run_builder.cpp
  shuffle/sorter.cpp
  shuffle/store.cpp
  split/listing.cpp
  split/name_filter.cpp
  split/pieces.cpp
  split/plan_check.cpp
  split/strategies.cpp
  split/walk.cpp)

# Highway and xxHash are used through their headers alone.
find_path(SHEAF_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)
find_path(SHEAF_XXHASH_INCLUDE xxhash.h REQUIRED)
target_include_directories(sheaf_engine SYSTEM PRIVATE ${SHEAF_HIGHWAY_INCLUDE} ${SHEAF_XXHASH_INCLUDE})
target_link_libraries(sheaf_engine PRIVATE TBB::tbb Boost::filesystem fmt::fmt Threads::Threads)

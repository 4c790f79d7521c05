sheaf_add_library(engine
  bench/compare.cpp
  bench/profile.cpp
  cache/cache.cpp
  cache/identity.cpp
  cache/task_file.cpp
  check/check.cpp
  check/check_report.cpp
  check/mismatch.cpp
  check/sample.cpp
  check/variation.cpp
  cluster/stages.cpp
  core/batch.cpp
  core/bytes.cpp
  core/counters.cpp
  core/dates.cpp
  core/encoding.cpp
  core/error.cpp
  core/exact_sum.cpp
  core/fields.cpp
  core/flags.cpp
  core/job.cpp
  core/numbers.cpp
  core/record.cpp
  core/scan.cpp
  core/setting.cpp
  core/show.cpp
  core/type.cpp
  io/file_system.cpp
  io/input.cpp
  io/listed_source.cpp
  io/machine.cpp
  io/native_file_system.cpp
  io/paths.cpp
  io/staging_directory.cpp
  job/forked_trial.cpp
  job/run.cpp
  output/destination.cpp
  output/directory_writer.cpp
  output/ordered_sink.cpp
  output/output_directory.cpp
  output/part_writer.cpp
  prepare/budget.cpp
  prepare/memory_pool.cpp
  prepare/pair_store.cpp
  prepare/planned_job.cpp
  read/file_input.cpp
  read/reader_chooser.cpp
  read/tolerance.cpp
  read/unused_settings.cpp
  run/batch_stream.cpp
  run/last_combine.cpp
  run/lowest_pairs.cpp
  run/map_into_parts.cpp
  run/map_into_runs.cpp
  run/map_phase.cpp
  run/map_runner.cpp
  run/named_outputs.cpp
  run/ordered_printing.cpp
  run/reduce_phase.cpp
  run/sorted_pairs.cpp
  run/relay.cpp
  run/step.cpp
  run/task_combiner.cpp
  run/workers.cpp
  shuffle/compaction.cpp
  shuffle/merger.cpp
  shuffle/packed_key.cpp
  shuffle/ranges.cpp
  shuffle/record.cpp
  shuffle/run.cpp
  shuffle/run_builder.cpp
  shuffle/sorter.cpp
  shuffle/store.cpp
  split/cut_finder.cpp
  split/glob.cpp
  split/listing.cpp
  split/name_filter.cpp
  split/pieces.cpp
  split/plan_check.cpp
  split/strategies.cpp
  split/walk.cpp)

# What only sheaf's own commands need. It is not installed, and no job's program sees it.
target_include_directories(sheaf_engine PRIVATE internal)

# Highway and xxHash are used through their headers alone.
find_path(SHEAF_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)
find_path(SHEAF_XXHASH_INCLUDE xxhash.h REQUIRED)
target_include_directories(sheaf_engine SYSTEM PRIVATE ${SHEAF_HIGHWAY_INCLUDE} ${SHEAF_XXHASH_INCLUDE})
target_link_libraries(sheaf_engine PRIVATE TBB::tbb Boost::filesystem fmt::fmt Threads::Threads)

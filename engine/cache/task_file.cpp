#include "cache/task_file.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "io/paths.hpp"
#include "sheaf/detail/input_as.hpp"
#include "sheaf/error.hpp"

namespace sheaf {
namespace {

using detail::StoredPair;

constexpr std::string_view magic = "sheaftk2";
constexpr std::size_t trailer_size = 16 + magic.size();
constexpr std::uint32_t named_part = UINT32_MAX;

std::uint64_t checksum_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

Type take_type(Decoder& in) {
  Type type{Encoding<Kind>::take(in)};
  type.names = Encoding<std::vector<std::string>>::take(in);
  while (Encoding<bool>::take(in)) type.parts.push_back(take_type(in));
  return type;
}

}  // namespace

void put_type(const Type& type, Buffer& out) {
  Encoding<Kind>::put(out, type.kind);
  Encoding<std::vector<std::string>>::put(out, type.names);
  for (const Type& part : type.parts) {
    Encoding<bool>::put(out, true);
    put_type(part, out);
  }
  Encoding<bool>::put(out, false);
}

TaskFileWriter::TaskFileWriter(FileSystem& files, const StagingDirectory& staging, std::string path,
                               Layout layout)
    : files_(files),
      path_(std::move(path)),
      hidden_path_(staging / base_name(path_)),
      layout_(std::move(layout)),
      file_(files.create(hidden_path_)),
      parts_(layout_.parts + 1) {}

TaskFileWriter::~TaskFileWriter() {
  try {
    if (!hidden_path_.empty()) files_.remove_all(hidden_path_);
  } catch (const Error&) {
    return;  // It goes with the staging directory.
  }
}

void TaskFileWriter::record(MapRunner& runner, const Piece& piece, Collector* output) {
  TaskState& task = runner.task();
  next_pairs_ = output;
  next_named_ = task.named;
  task.named = this;
  const Counters earlier = std::exchange(task.counters, {});
  runner.map(piece, *this);
  runner.flush(*this);

  task.counters.check();
  footer_.counters.assign(task.counters.begin(), task.counters.end());
  if (task.index_was_asked) footer_.task = task.index;
  footer_.facts = task.facts;
  task.counters.add(earlier);
  task.named = next_named_;
}

void TaskFileWriter::add(std::string_view key, std::string_view value) {
  if (next_pairs_ != nullptr) next_pairs_->add(key, value);
  StoredPair::append(key, value,
                     parts_[layout_.partitioner ? layout_.partitioner(key, layout_.parts) : 0]);
  added(key.size() + value.size());
}

std::uint32_t TaskFileWriter::open(std::string_view name, const Type& key, const Type& value) {
  Buffer types;
  put_type(key, types);
  put_type(value, types);
  const auto is_same = [&](const Footer::Named& named) {
    return named.name == name && named.types == types.view();
  };
  const auto index = static_cast<std::uint32_t>(std::ranges::find_if(footer_.named, is_same) -
                                                footer_.named.begin());
  if (index < footer_.named.size()) return index;
  footer_.named.push_back({std::string(name), std::string(types.view())});
  if (next_pairs_ != nullptr) next_files_.push_back(next_named_->open(name, key, value));
  return index;
}

void TaskFileWriter::add(std::uint32_t file, std::string_view key, std::string_view value) {
  if (next_pairs_ != nullptr) next_named_->add(next_files_[file], key, value);
  parts_.back().append_big_endian(file);
  StoredPair::append(key, value, parts_.back());
  added(key.size() + value.size());
}

void TaskFileWriter::added(std::size_t bytes) {
  buffered_ += StoredPair::header_size + bytes;
  if (buffered_ >= layout_.buffer_bytes) flush();
}

void TaskFileWriter::flush() {
  std::vector<std::string_view> pieces;
  const std::uint64_t start = size_;
  for (std::uint32_t part = 0; part < parts_.size(); ++part) {
    const std::string_view bytes = parts_[part].view();
    if (bytes.empty()) continue;
    footer_.segments.push_back(
        {part == layout_.parts ? named_part : part, size_, bytes.size(), checksum_of(bytes)});
    pieces.push_back(bytes);
    size_ += bytes.size();
  }
  file_->write_all(start, pieces);
  // With many parts, each in turn might otherwise grow to the whole buffer.
  for (Buffer& part : parts_) {
    part.clear();
    if (layout_.parts > 1) part = {};
  }
  buffered_ = 0;
}

std::uint64_t TaskFileWriter::publish(bool sync) {
  flush();
  Buffer end;
  const std::uint64_t checksum = checksum_of(encode<Footer>(footer_, end));
  end.append_big_endian(end.size());
  end.append_big_endian(checksum);
  end.append(magic);
  size_ += file_->write_all(size_, std::array{end.view()});
  if (sync) file_->sync();
  file_->close();
  files_.rename(hidden_path_, path_);
  hidden_path_.clear();
  return size_;
}

TaskFileReader::TaskFileReader(std::unique_ptr<File> file, Selection selection)
    : file_(std::move(file)), selection_(selection) {
  const std::uint64_t size = file_->status().size;
  std::array<char, trailer_size> trailer{};
  if (size >= trailer_size) file_->read_exactly(size - trailer_size, trailer);
  const auto footer_size = load_big_endian<std::uint64_t>(trailer.data());
  if (!std::string_view(trailer.data(), trailer_size).ends_with(magic) ||
      footer_size > std::min(size - trailer_size, max_record_size)) {
    throw DataError(file_->path(), size, "this is not the end of a task's output");
  }
  footer_ = decode<Footer>(read(size - trailer_size - footer_size, footer_size,
                                load_big_endian<std::uint64_t>(trailer.data() + 8)));
  for (const Segment& segment : footer_.segments) {
    if (is_wanted(segment)) read(segment.offset, segment.size, segment.checksum);
  }
}

bool TaskFileReader::is_wanted(const Segment& segment) const {
  return segment.part == named_part
             ? selection_.named_and_counters
             : segment.part >= selection_.first_part && segment.part < selection_.end_part;
}

std::string_view TaskFileReader::read(std::uint64_t offset, std::uint64_t size,
                                      std::uint64_t checksum) {
  bytes_.clear();
  file_->read_exactly(offset, {bytes_.extend(size), size});
  if (checksum_of(bytes_.view()) != checksum)
    throw DataError(file_->path(), offset, "a task's output fails its checksum");
  return bytes_.view();
}

void TaskFileReader::replay(Collector& pairs, TaskState& task) {
  std::vector<std::uint32_t> files;
  if (selection_.named_and_counters) {
    for (const auto& [name, total] : footer_.counters) task.counters.add(name, total);
    for (const Footer::Named& named : footer_.named) {
      Decoder types(named.types);
      const Type key = take_type(types);
      files.push_back(task.named->open(named.name, key, take_type(types)));
    }
  }
  for (const Segment& segment : footer_.segments) {
    if (!is_wanted(segment)) continue;
    task.stop_if_cancelled();
    const std::size_t lead = segment.part == named_part ? sizeof(std::uint32_t) : 0;
    for (std::string_view rest = read(segment.offset, segment.size, segment.checksum);
         !rest.empty();) {
      const StoredPair pair(rest.data() + lead);
      if (lead > 0) {
        task.named->add(files.at(load_big_endian<std::uint32_t>(rest.data())), pair.key(),
                        pair.value());
      } else {
        pairs.add(pair.key(), pair.value());
      }
      rest.remove_prefix(lead + pair.size());
    }
  }
}

}  // namespace sheaf

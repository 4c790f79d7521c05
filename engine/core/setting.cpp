#include "sheaf/setting.hpp"

#include "sheaf/flags.hpp"

namespace sheaf {

std::span<const std::string> SettingValues::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::span<const std::string>() : found->second;
}

std::string SettingValues::text(std::string_view name) const {
  const std::span<const std::string> values = all(name);
  return values.empty() ? "" : values.front();
}

std::optional<std::uint64_t> SettingValues::number(const Setting& setting) const {
  if (!has(setting)) return std::nullopt;
  if (setting.form == Setting::Form::size) return parse_size(text(setting));
  return parse_integer(text(setting), 0, INT64_MAX);
}

}  // namespace sheaf

#pragma once

#include <memory>
#include <string>

#include "sheaf/input.hpp"

namespace sheaf {

/// The source's text as UTF-8. Throws UsageError for an encoding that iconv does not know.
std::unique_ptr<ByteSource> transcoding(const std::string& encoding,
                                        std::unique_ptr<ByteSource> source);

}  // namespace sheaf

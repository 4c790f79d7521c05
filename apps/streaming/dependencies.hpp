#pragma once

#include "streaming/stream_settings.hpp"

namespace sheaf::streaming {

/// Tells a cache of all that the mapper's output may depend on, and sets `is_traced`. Throws
/// UsageError where that cannot be known and the user has not said what it is.
void prepare_for_cache(StreamSettings& settings, const std::shared_ptr<process::FileFacts>& facts,
                       Setup& setup);

}  // namespace sheaf::streaming

#pragma once

// The built-in jobs. They use the public API alone.

#include "sheaf/job.hpp"

namespace sheaf::jobs {

Job word_count();
Job sort();
Job grep();
Job convert();
Job group();

}  // namespace sheaf::jobs

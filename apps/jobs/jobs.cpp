#include "jobs/jobs.hpp"

#include "sheaf/main.hpp"

namespace sheaf {

std::vector<Job> standard_jobs() {
  return {jobs::word_count(), jobs::sort(), jobs::grep(), jobs::convert(), jobs::group()};
}

}  // namespace sheaf

#include "jobs/jobs.hpp"

#include "sheaf/main.hpp"
#include "streaming/stream_settings.hpp"

namespace sheaf {

std::vector<Job> standard_jobs() {
  return {jobs::word_count(), jobs::sort(),  jobs::grep(),
          jobs::convert(),    jobs::group(), streaming::stream_job()};
}

}  // namespace sheaf

#include "whimbrel/cli/commands/job_command.h"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include <thread>

#include "whimbrel/cluster/ranks.h"
#include "whimbrel/core/progress.h"

namespace whimbrel {

Result JobCommand::run() {
  using namespace std::chrono_literals;
  cluster::join();
  if (cluster::size() == 1) return work();
  if (!cluster::leads()) silence_log();
  const tbb::global_control own_share(
      tbb::global_control::max_allowed_parallelism,
      std::max(1, tbb::info::default_concurrency() / cluster::processor_sharers()));
  try {
    Result result = work();
    result.quiet = !cluster::leads();
    cluster::leave();
    return result;
  } catch (const std::exception& error) {
    // Bad input stops every rank alike, and the leader's message is then enough.
    if (!cluster::leads()) std::this_thread::sleep_for(2s);
    const int status = report_failure(error);
    std::this_thread::sleep_for(200ms);  // The launcher drops what it has not yet passed on.
    cluster::abort(status);
  }
}

}  // namespace whimbrel

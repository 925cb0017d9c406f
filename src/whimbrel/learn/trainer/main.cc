// The program that run_trainer starts. It is apart because loading LibTorch would slow every other command.

#include <ATen/Context.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <tbb/global_control.h>

#include <climits>
#include <csignal>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/learn/trainer/train.h"

namespace whimbrel {
namespace {

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 10) throw InputError("`whimbrel train` runs this program; use that instead\n");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // By default, glibc hands each large tensor back to the kernel, and page faults take half of the time.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_TOP_PAD, 64 << 20);
  // A dead unit's momentum decays into denormals, which are slow on many processors. Threads inherit this.
  at::Context::setFlushDenormal(true);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, std::stoi(arguments[8]));
  cv::setNumThreads(0);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  train({.recipe = Config::parse(arguments[0], "the recipe"),
         .skill = arguments[1],
         .data = arguments[2],
         .out = arguments[3],
         .init = arguments[4],
         .epochs = arguments[5].empty() ? std::nullopt : std::optional(std::stoi(arguments[5])),
         .seed = std::stoull(arguments[6]),
         .overwrite = !arguments[7].empty(),
         .detects = !arguments[9].empty()});
}

}  // namespace
}  // namespace whimbrel

int main(int argc, char** argv) {
  try {
    whimbrel::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print("{}", error.what());
    return dynamic_cast<const whimbrel::InputError*>(&error) != nullptr ? 2 : 1;
  }
}

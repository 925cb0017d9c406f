// The program that run_trainer starts. It is apart because loading LibTorch would slow every other command.

#include <ATen/Context.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <charconv>
#include <climits>
#include <csignal>
#include <opencv2/core/utility.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/learn/trainer/train.h"

namespace whimbrel {
namespace {

// Plain "cuda" gives each of a machine's ranks a GPU of its own, while there are enough.
std::string find_device(const std::string& asked, int place_on_machine) {
  if (asked == "cpu") return asked;
  unsigned number = 0;
  const char* end = asked.data() + asked.size();
  const bool is_numbered = asked.starts_with("cuda:") && asked.size() < 9 && !asked.ends_with(':') &&
                           std::from_chars(&asked[5], end, number).ptr == end;
  if (asked != "cuda" && !is_numbered) throw InputError("--device {}: write cpu, cuda or cuda:N", asked);
  if (!at::detail::getCUDAHooks().isBuilt()) {
    throw InputError(
        "--device {}: this Whimbrel's LibTorch was built without CUDA; run it as `./run cuda ...`, or leave "
        "out "
        "--device",
        asked);
  }
  const int count = at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0;
  if (std::cmp_greater_equal(number, count)) {
    throw InputError(
        "--device {}: CUDA finds {} GPUs here; check nvidia-smi and CUDA_VISIBLE_DEVICES, or leave out "
        "--device",
        asked, count);
  }
  at::globalContext().lazyInitDevice(at::kCUDA);
  return fmt::format("cuda:{}", is_numbered ? number : place_on_machine % count);
}

void run(int argument_count) {
  if (argument_count != 2) throw InputError("`whimbrel train` runs this program; use that instead\n");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // By default, glibc hands each large tensor back to the kernel, and page faults take half of the time.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_TOP_PAD, 64 << 20);
  // A dead unit's momentum decays into denormals, which are slow on many processors. Threads inherit this.
  at::Context::setFlushDenormal(true);
  cv::setNumThreads(0);

  const Channel parent(STDIN_FILENO);
  const Peers peers(parent.receive<Seat>(), parent);
  if (!peers.leads()) silence_log();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, peers.seat().threads);
  TrainingJob job = job_from(parent.receive_text());
  job.device = find_device(job.device, peers.seat().place_on_machine);
  if (!job.data.empty()) train(job, peers);
}

}  // namespace
}  // namespace whimbrel

int main(int argc, char** /*argv*/) {
  try {
    whimbrel::run(argc);
    return 0;
  } catch (const c10::OutOfMemoryError&) {
    fmt::print("the GPU's memory ran out; lower --batch-size or train.cache_mb");
  } catch (const std::bad_alloc&) {
    fmt::print("out of memory; lower train.cache_mb, --batch-size or --threads");
  } catch (const c10::Error& error) {
    fmt::print("{}", error.what_without_backtrace());
  } catch (const std::exception& error) {
    fmt::print("{}", error.what());
    if (dynamic_cast<const whimbrel::InputError*>(&error) != nullptr) return whimbrel::kTrainerRefused;
  }
  return 1;
}

#include "whimbrel/learn/trainer_process.h"

#include <tbb/global_control.h>

#include "whimbrel/cluster/ranks.h"
#include "whimbrel/core/child.h"
#include "whimbrel/core/error.h"
#include "whimbrel/learn/trainer_link.h"

namespace whimbrel {
namespace {

// The trainer runs a replica on each of its own threads, so the libraries must start none. They read that
// from the environment as they load. OpenCV's IPP asks for the processor's identity in every call, which is
// slow.
const std::vector<std::string> kTrainerVariables = {"OMP_NUM_THREADS=1", "OPENCV_IPP=disabled",
                                                    "OPENCV_LOG_LEVEL=SILENT"};

[[noreturn]] void run_errands(const Channel& trainer) {
  std::vector<std::vector<float>> arrays;
  while (true) {
    switch (trainer.receive<Errand>()) {
      case Errand::kBroadcast: {
        const std::string bytes = cluster::broadcast(trainer.receive_text());
        if (!cluster::leads()) trainer.send_array(bytes);
        break;
      }
      case Errand::kGather:
        for (const std::string& bytes : cluster::gather(trainer.receive_text())) trainer.send_array(bytes);
        break;
      case Errand::kSum:
        arrays.resize(trainer.receive<size_t>());
        for (std::vector<float>& array : arrays) trainer.receive_array(array);
        trainer.send_array(cluster::sum(arrays, trainer.receive<size_t>()));
        break;
    }
  }
}

void run_process(const std::string& job) {
  Child process({program_folder() / "whimbrel-train", "--job-on-standard-input"}, kTrainerVariables);
  const auto threads = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  try {
    const Channel trainer(process.socket());
    trainer.send(
        Seat{cluster::rank(), cluster::size(), cluster::place_on_machine(), static_cast<int>(threads)});
    trainer.send_array(job);
    run_errands(trainer);
  } catch (const Channel::Closed&) {
    const auto [status, signal, message] = process.wait();
    if (signal != 0) {
      throw JobError(
          "training was stopped by signal {}; run the same command again to resume. If memory ran out, "
          "lower train.cache_mb or --threads",
          signal);
    }
    if (status == kTrainerRefused) throw InputError("{}", message);
    if (status != 0) throw JobError("{}", message);
  }
}

}  // namespace

TrainingRecord run_trainer(const TrainingJob& job) {
  try {
    run_process(cluster::broadcast(to_bytes(job)));
  } catch (const std::runtime_error&) {
    fs::remove(job.data);
    throw;
  }
  fs::remove(job.data);
  return parse_record(read_file(job.out / kRecordFile));
}

void lead_or_help_training(const std::function<void()>& lead) {
  if (cluster::leads()) {
    lead();
    cluster::broadcast("");
    return;
  }
  for (std::string job = cluster::broadcast(""); !job.empty(); job = cluster::broadcast("")) run_process(job);
}

void check_device(const std::string& device) {
  if (device != "cpu") run_process(to_bytes({.device = device}));
}

}  // namespace whimbrel

#pragma once

#include <functional>

#include "whimbrel/learn/training_job.h"

namespace whimbrel {

// Runs the job in whimbrel-train, the only program that loads LibTorch, on as many threads as TBB is allowed.
// It removes `job.data`, the list of images that was written for it, however it ends.
// With several ranks, only the leader calls it, inside `lead_or_help_training`.
TrainingRecord run_trainer(const TrainingJob& job);

// The leader runs `lead`. Until that returns, each other rank runs a trainer beside each of the leader's.
void lead_or_help_training(const std::function<void()>& lead);

// Throws InputError if training could not use this device. Call it before a long collection.
void check_device(const std::string& device);

}  // namespace whimbrel

#pragma once

#include "whimbrel/learn/trainer/peers.h"

namespace whimbrel {

// Trains, or resumes from job.out's checkpoint, and writes the model and the record there.
void train(const TrainingJob& job, const Peers& peers);

}  // namespace whimbrel

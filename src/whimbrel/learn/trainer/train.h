#pragma once

#include "whimbrel/learn/training_job.h"

namespace whimbrel {

// Trains, or resumes from job.out's checkpoint, and writes the model and the record there.
void train(const TrainingJob& job);

}  // namespace whimbrel

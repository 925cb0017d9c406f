#pragma once

#include "whimbrel/lab/lab.h"

namespace whimbrel {

// `train classify`: trains job.recipe on the user's own folders, and scores it on their validation images.
Summary train_classifier(const Job& job);

}  // namespace whimbrel

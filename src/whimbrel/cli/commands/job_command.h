#pragma once

#include "whimbrel/cli/commands/job_options.h"

namespace whimbrel {

// A command whose work is shared among the ranks, if a launcher started several.
class JobCommand : public Subcommand {
 public:
  Result run() final;

 protected:
  // Every rank runs it. Only the leader's result is printed.
  virtual Result work() = 0;

  JobOptions options_;
};

}  // namespace whimbrel

#pragma once

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "whimbrel/lab/lab.h"

namespace whimbrel {

struct Mission;

// The finished parts of a job, kept in a hidden file until all of it is done, so that a rerun can skip them.
// The file is named by `fingerprint`, so no other job finds it.
class Journal {
 public:
  // It lies in `job.out` or else in the user's cache. `job.overwrite` empties it.
  Journal(const Job& job, uint64_t fingerprint);

  // Starts the job's next stage, such as a campaign, and gives what an earlier run kept of it, by item.
  std::map<int, std::string> next_stage();

  // Adds to the present stage. If the file cannot be written, it warns once and the job goes on.
  void keep(int item, const std::string& result);

  // Forgets all that is kept.
  void discard();

 private:
  fs::path file_;
  std::map<int, std::map<int, std::string>> kept_;  // By stage.
  size_t whole_bytes_ = 0;                          // A kill may have left half an entry after these.
  int stage_ = 0;
  std::ofstream stream_;
};

// Changes with anything that could change the job's results: its settings, this program, and the contents of
// its models, airframe, world and textures, and of its mission's.
uint64_t fingerprint_of(const Job& job, const std::string& skill, const Mission* mission = nullptr);

// Of the files that a request's worlds are made from: an SDF file with all that it refers to, and textures.
// Zero if there are none.
uint64_t fingerprint_of_scenery(const ScenarioRequest& request);

}  // namespace whimbrel

#pragma once

// The processes that `mpirun` or `srun` started together. Until `join`, and without a launcher, this process
// is the only rank and MPI is never called. Every rank must call these in the same order, from one thread.

#include <span>
#include <string>
#include <vector>

namespace whimbrel::cluster {

// Throws InputError if the launcher's ranks cannot reach each other.
void join();
void leave();

// Ends every rank with this exit status.
[[noreturn]] void abort(int status);

int rank();
int size();
inline bool leads() { return rank() == 0; }

// This rank's number among those on its machine, and how many of them may run on the same processors.
int place_on_machine();
int processor_sharers();

void wait_for_all();

// The leader's bytes.
std::string broadcast(std::string bytes);

// Each rank's bytes, by rank.
std::vector<std::string> gather(const std::string& bytes);

// The sum of all ranks' arrays, for the leader alone. They are added one by one, by rank and then in the
// order given, so the bits do not depend on which rank holds which.
std::vector<float> sum(std::span<const std::vector<float>> arrays, size_t length);

}  // namespace whimbrel::cluster

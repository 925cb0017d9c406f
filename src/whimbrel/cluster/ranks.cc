#include "whimbrel/cluster/ranks.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "whimbrel/cluster/patience.h"
#include "whimbrel/core/error.h"

namespace whimbrel::cluster {
namespace {

struct Membership {
  int rank = 0;
  int size = 1;
  int place_on_machine = 0;
  int processor_sharers = 1;
};

Membership& membership() {
  static Membership own;
  return own;
}

// How many ranks a launcher says that it started. A batch script's own process has only SLURM_NTASKS.
int launched_count() {
  for (const char* name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = secure_getenv(name)) return static_cast<int>(std::strtol(count, nullptr, 10));
  }
  return 1;
}

void await(MPI_Request& request) {
  poll_until([&] {
    int is_done = 0;
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return is_done != 0;
  });
}

// Runs one of MPI's non-blocking collective operations among all ranks, to its end.
template <class Operation, class... Arguments>
void together(Operation start, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(arguments..., MPI_COMM_WORLD, &request);
  await(request);
}

std::vector<int> gather_counts(size_t own) {
  const auto count = static_cast<int>(own);
  std::vector<int> counts(size());
  together(MPI_Iallgather, &count, 1, MPI_INT, counts.data(), 1, MPI_INT);
  return counts;
}

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

void meet_neighbours() {
  std::string machine(MPI_MAX_PROCESSOR_NAME, '\0');
  int length = 0;
  MPI_Get_processor_name(machine.data(), &length);
  const std::vector<std::string> machines = gather(machine);
  membership().place_on_machine =
      static_cast<int>(std::count(machines.begin(), machines.begin() + rank(), machine));
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const std::string processors = machine.append(reinterpret_cast<const char*>(&allowed), sizeof(allowed));
  membership().processor_sharers = static_cast<int>(std::ranges::count(gather(processors), processors));
}

}  // namespace

void join() {
  const int launched = launched_count();
  if (launched <= 1) return;
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &membership().rank);
  MPI_Comm_size(MPI_COMM_WORLD, &membership().size);
  if (size() == 1) {
    MPI_Finalize();
    throw InputError(
        "{} ranks were started, but they cannot reach each other, and each would do the whole job. Start "
        "them "
        "with the mpirun of Whimbrel's own environment (./run exec mpirun), or with srun --mpi=pmi2",
        launched);
  }
  meet_neighbours();
}

void leave() {
  if (size() == 1) return;
  wait_for_all();
  MPI_Finalize();
  membership() = {};
}

void abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

int rank() { return membership().rank; }
int size() { return membership().size; }
int place_on_machine() { return membership().place_on_machine; }
int processor_sharers() { return membership().processor_sharers; }

void wait_for_all() {
  if (size() > 1) together(MPI_Ibarrier);
}

std::string broadcast(std::string bytes) {
  if (size() == 1) return bytes;
  bytes.resize(gather_counts(bytes.size()).front());
  together(MPI_Ibcast, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0);
  return bytes;
}

std::vector<std::string> gather(const std::string& bytes) {
  if (size() == 1) return {bytes};
  const std::vector<int> counts = gather_counts(bytes.size());
  const std::vector<int> starts = starts_of(counts);
  std::string joined(starts.back(), '\0');
  together(MPI_Iallgatherv, bytes.data(), counts[rank()], MPI_BYTE, joined.data(), counts.data(),
           starts.data(), MPI_BYTE);
  std::vector<std::string> all(size());
  for (int i = 0; i < size(); ++i) all[i] = joined.substr(starts[i], counts[i]);
  return all;
}

// Each rank adds up one slice of every array, so no rank's traffic grows with their number.
std::vector<float> sum(std::span<const std::vector<float>> arrays, size_t length) {
  const std::vector<int> firsts = starts_of(gather_counts(arrays.size()));
  std::vector<int> lengths(size());
  for (size_t i = 0; i < lengths.size(); ++i)
    lengths[i] = static_cast<int>(length * (i + 1) / size() - length * i / size());
  const std::vector<int> starts = starts_of(lengths);
  const size_t own_length = lengths[rank()];
  std::vector<float> slices(firsts.back() * own_length);
  std::vector<MPI_Request> requests;
  for (int other = 0; other < size(); ++other) {
    for (int i = firsts[other]; i < firsts[other + 1]; ++i) {
      MPI_Irecv(slices.data() + i * own_length, lengths[rank()], MPI_FLOAT, other, 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
    for (const std::vector<float>& array : arrays) {
      MPI_Isend(array.data() + starts[other], lengths[other], MPI_FLOAT, other, 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
  }
  for (MPI_Request& request : requests) await(request);
  for (size_t start = own_length; start < slices.size(); start += own_length) {
    for (size_t i = 0; i < own_length; ++i) slices[i] += slices[start + i];
  }
  std::vector<float> total(leads() ? length : 0);
  together(MPI_Igatherv, slices.data(), lengths[rank()], MPI_FLOAT, total.data(), lengths.data(),
           starts.data(), MPI_FLOAT, 0);
  return total;
}

}  // namespace whimbrel::cluster

#include "whimbrel/cluster/deal.h"

#include <mpi.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <cstring>
#include <future>
#include <mutex>

#include "whimbrel/cluster/patience.h"
#include "whimbrel/cluster/ranks.h"

namespace whimbrel::cluster {
namespace {

constexpr int kNoItem = -1;
constexpr int kRankIsDone = -2;
constexpr int kTag = 1;

// Hands in an item's result, or kNoItem, and gives the next item, or kNoItem.
using Trade = std::function<int(int item, std::string result)>;

void work_on_all_threads(const Trade& trade, const std::function<std::string(int)>& work) {
  const auto work_through = [&](int /*thread*/) {
    for (int item = trade(kNoItem, ""); item != kNoItem && !tbb::is_current_task_group_canceling();)
      item = trade(item, tbb::this_task_arena::isolate([&] { return work(item); }));
  };
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), work_through, tbb::simple_partitioner());
}

bool has_mail(MPI_Status& status) {
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &status);
  return found != 0;
}

// A message to the leader is a result and then its item.
void send_to_leader(int item, std::string result) {
  result.append(reinterpret_cast<const char*>(&item), sizeof(item));
  MPI_Send(result.data(), static_cast<int>(result.size()), MPI_BYTE, 0, kTag, MPI_COMM_WORLD);
}

void serve_followers(const Trade& trade, const std::atomic<bool>& has_failed) {
  for (int working = size() - 1; working > 0;) {
    MPI_Status status;
    poll_until([&] { return has_failed || has_mail(status); });
    if (has_failed) return;
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    std::string result(length, '\0');
    MPI_Recv(result.data(), length, MPI_BYTE, status.MPI_SOURCE, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int item = 0;
    std::memcpy(&item, &result[length - sizeof(item)], sizeof(item));
    result.resize(length - sizeof(item));
    if (item == kRankIsDone) {
      --working;
    } else {
      const int next = trade(item, std::move(result));
      MPI_Send(&next, 1, MPI_INT, status.MPI_SOURCE, kTag, MPI_COMM_WORLD);
    }
  }
}

void follow(const std::function<std::string(int)>& work) {
  std::mutex mutex;
  const auto trade = [&](int item, std::string result) {
    const std::scoped_lock lock(mutex);
    send_to_leader(item, std::move(result));
    MPI_Status status;
    poll_until([&] { return has_mail(status); });
    int next = kNoItem;
    MPI_Recv(&next, 1, MPI_INT, 0, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return next;
  };
  work_on_all_threads(trade, work);
  send_to_leader(kRankIsDone, "");
}

void lead(const std::vector<int>& items, const std::function<std::string(int)>& work,
          const std::function<void(int, std::string)>& take) {
  std::mutex mutex;
  size_t dealt = 0;
  std::atomic<bool> has_failed = false;
  const Trade trade = [&](int item, std::string result) {
    const std::scoped_lock lock(mutex);
    try {
      if (item != kNoItem) take(item, std::move(result));
    } catch (...) {
      has_failed = true;
      throw;
    }
    return dealt < items.size() && !has_failed ? items[dealt++] : kNoItem;
  };
  std::future<void> server = std::async(size() > 1 ? std::launch::async : std::launch::deferred,
                                        [&] { serve_followers(trade, has_failed); });
  try {
    work_on_all_threads(trade, work);
  } catch (...) {
    has_failed = true;
    throw;
  }
  server.get();
}

}  // namespace

void deal(const std::vector<int>& items, const std::function<std::string(int)>& work,
          const std::function<void(int, std::string)>& take) {
  leads() ? lead(items, work, take) : follow(work);
  wait_for_all();
}

}  // namespace whimbrel::cluster

// Takes the place of oneTBB's header under ThreadSanitizer, which cannot see how an uninstrumented oneTBB
// hands work from thread to thread. Suppressing the false reports would hide every true one inside a parallel
// loop.
#pragma once

#include <tbb/global_control.h>
#include <tbb/partitioner.h>

#include <concepts>
#include <future>

namespace tbb {

// Neighbouring steps always run on different threads, so a race between them is reported whatever the timing.
template <std::integral Index, typename Body>
void parallel_for(Index first, Index last, Index step, const Body& body) {
  const auto walk = [&](Index from, Index stride) {
    for (Index i = from; i < last; i += stride) body(i);
  };
  if (first + step >= last || global_control::active_value(global_control::max_allowed_parallelism) == 1) {
    return walk(first, step);
  }
  auto odd_steps = std::async(std::launch::async, walk, first + step, 2 * step);
  walk(first, 2 * step);
  odd_steps.get();
}

template <std::integral Index, std::invocable<Index> Body>
void parallel_for(Index first, Index last, const Body& body, const simple_partitioner& = {}) {
  parallel_for(first, last, Index{1}, body);
}

}  // namespace tbb

// See parallel_for.h.
#pragma once

#include <tbb/parallel_for.h>

namespace tbb {

template <typename Items, typename Body>
void parallel_for_each(Items& items, const Body& body) {
  parallel_for(size_t{0}, items.size(), [&](size_t i) { body(items[i]); });
}

}  // namespace tbb

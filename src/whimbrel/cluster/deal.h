#pragma once

#include <functional>
#include <string>
#include <vector>

namespace whimbrel::cluster {

// Deals the leader's `items` to all threads of all ranks, one at a time as each becomes free. What `work`
// returns goes at once to the leader's `take`, which is never called twice at a time.
void deal(const std::vector<int>& items, const std::function<std::string(int item)>& work,
          const std::function<void(int item, std::string result)>& take);

}  // namespace whimbrel::cluster

#pragma once

#include <functional>
#include <string>

#include "whimbrel/core/error.h"

namespace whimbrel {

// The file is not in the cache, and the hub does not give it.
class HubError : public InputError {
 public:
  using InputError::InputError;
};

// The bytes of a file of a Hugging Face repository, such as timm/resnet18.a1_in1k. It shares the cache of
// Hugging Face's own clients, and their variables: HF_ENDPOINT, HF_HOME, HF_HUB_CACHE and HF_HUB_OFFLINE.
// A file that `is_whole` rejects is neither taken from the cache nor put into it.
std::string fetch_from_hub(const std::string& repository, const std::string& file,
                           const std::function<bool(const std::string&)>& is_whole);

}  // namespace whimbrel

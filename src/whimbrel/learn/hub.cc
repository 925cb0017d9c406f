#include "whimbrel/learn/hub.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/core/variables.h"

namespace whimbrel {
namespace {

constexpr curl_off_t kMostBytes = 1'000'000'000;
constexpr long kConnectTimeoutS = 10;
constexpr long kStallTimeoutS = 30;

fs::path cache_folder(std::string repository) {
  const std::string home = variable({"HF_HOME"}, user_cache() / "huggingface");
  repository.replace(repository.find('/'), 1, "--");
  return fs::path(variable({"HF_HUB_CACHE"}, home + "/hub")) / ("models--" + repository);
}

// The main branch's comes first.
std::vector<fs::path> snapshots(const fs::path& cache) {
  std::vector<fs::path> found;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(cache / "snapshots", none)) found.push_back(entry.path());
  std::ranges::sort(found);
  const std::string main = fs::exists(cache / "refs/main", none) ? read_file(cache / "refs/main") : "";
  std::ranges::stable_partition(found, [&](const fs::path& path) { return path.filename() == main; });
  return found;
}

struct Download {
  std::string bytes;
  std::string commit;
  std::string error;
};

size_t append(const char* data, size_t /*one*/, size_t count, void* bytes) {
  static_cast<std::string*>(bytes)->append(data, count);
  return count;
}

Download download(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  Download result;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https") ? "https" : "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "whimbrel");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectTimeoutS);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(
      curl, CURLOPT_LOW_SPEED_TIME,
      std::max(kStallTimeoutS, std::strtol(variable({"HF_HUB_DOWNLOAD_TIMEOUT"}).c_str(), nullptr, 10)));
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, kMostBytes);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &result.bytes);
  const std::string authorities = variable({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  if (!authorities.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, authorities.c_str());
  if (const CURLcode code = curl_easy_perform(curl); code == CURLE_HTTP_RETURNED_ERROR) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    result.error = fmt::format("the server answers {}", status);
  } else if (code != CURLE_OK) {
    result.error = curl_easy_strerror(code);
  }
  if (curl_header* header = nullptr;
      curl_easy_header(curl, "X-Repo-Commit", 0, CURLH_HEADER, 0, &header) == CURLHE_OK) {
    result.commit = header->value;
  }
  return result;
}

void store(const fs::path& cache, const std::string& file, const Download& download) {
  const bool has_commit =
      !download.commit.empty() && download.commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  const fs::path folder = cache / "snapshots" / (has_commit ? download.commit : "main");
  try {
    write_file(folder / file, download.bytes);
    if (has_commit) write_file(cache / "refs/main", download.commit);
  } catch (const std::runtime_error& error) {
    log_warning(fmt::format("{}; set HF_HOME to a folder that can keep downloads", error.what()));
  }
}

}  // namespace

std::string fetch_from_hub(const std::string& repository, const std::string& file,
                           const std::function<bool(const std::string&)>& is_whole) {
  const fs::path cache = cache_folder(repository);
  for (const fs::path& snapshot : snapshots(cache)) {
    if (!fs::is_regular_file(snapshot / file)) continue;
    if (std::string bytes = read_file(snapshot / file); is_whole(bytes)) return bytes;
  }
  std::string endpoint = variable({"HF_ENDPOINT"}, "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  Download result{.error = "HF_HUB_OFFLINE is set"};
  const std::string offline = lower_case(variable({"HF_HUB_OFFLINE"}));
  if (offline != "1" && offline != "true" && offline != "yes" && offline != "on") {
    log_info(fmt::format("downloading {} of {}", file, repository));
    result = download(fmt::format("{}/{}/resolve/main/{}", endpoint, repository, file));
    if (result.error.empty() && !is_whole(result.bytes))
      result.error = "what came is damaged or another file";
  }
  if (!result.error.empty()) {
    throw HubError(
        "cannot download {} of {}: {}. Check the name, the connection and HF_ENDPOINT, or copy the file from "
        "another computer and give its path as --weights or the recipe's network.weights",
        file, repository, result.error);
  }
  store(cache, file, result);
  return std::move(result.bytes);
}

}  // namespace whimbrel

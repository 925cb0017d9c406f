#include "whimbrel/data/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "whimbrel/core/csv.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/random.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/layout.h"

namespace whimbrel {
namespace {

constexpr double kLargestValue = 1e9;

}  // namespace

std::vector<ValueColumn> ValueColumn::parse(const Config& list) {
  if (!list) return {};
  const std::vector<Config> items = list.items();
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(),
                         [](const Config& item) { return lower_case(item["column"].text()); });
  std::vector<ValueColumn> columns;
  for (const Config& item : items) {
    item.allow_keys({"column", "weight", "tolerance", "logistic", "mirror", "negate"});
    ValueColumn column{.name = names[columns.size()], .mirror = columns.size()};
    item.read("weight", column.weight, 1e-4, 1000);
    item.read("tolerance", column.tolerance, 1e-6, 1000);
    item.read("logistic", column.logistic);
    item.read("negate", column.negate);
    if (item["mirror"])
      column.mirror = std::ranges::find(names, item["mirror"].choice(names)) - names.begin();
    columns.push_back(column);
  }
  return columns;
}

ValueLabels::ValueLabels(const fs::path& folder, std::vector<ValueColumn> columns)
    : columns_(std::move(columns)) {
  if (!fs::exists(folder / kManifestFile)) return;
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &ValueColumn::name);
  const fs::path manifest = folder / kManifestFile;
  for (CsvRow& row :
       read_csv_numbers(manifest, names, "collect the data with the recipe that trains on it")) {
    std::ranges::replace(row.first_cell, '\\', '/');
    by_file_[folder / fs::path(row.first_cell).lexically_normal()].assign(row.values.begin(),
                                                                          row.values.end());
    for (const double value : row.values) {
      if (std::abs(value) > kLargestValue)
        throw InputError("{}:{}: {} is too large to learn; correct it or empty the cell", manifest.string(),
                         row.line, value);
      fingerprint_ = Random::mix(fingerprint_ + std::bit_cast<uint64_t>(value));
    }
  }
  std::error_code unusable;
  if (!names.empty() && std::ranges::none_of(by_file_, [&](const auto& row) {
        return fs::is_regular_file(row.first, unusable);
      }))
    throw InputError("{}: its first column names none of the images; give their paths from that folder",
                     manifest.string());
}

void ValueLabels::append(const std::string& file, bool mirrored, std::vector<float>& values) const {
  const auto row = by_file_.find(file);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const ValueColumn& column = columns_[i];
    const float sign = mirrored && column.negate ? -1 : 1;
    values.push_back(row == by_file_.end() ? std::numeric_limits<float>::quiet_NaN()
                                           : sign * row->second[mirrored ? column.mirror : i]);
  }
}

}  // namespace whimbrel

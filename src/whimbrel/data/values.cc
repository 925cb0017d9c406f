#include "whimbrel/data/values.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/csv.h"
#include "whimbrel/core/random.h"
#include "whimbrel/data/layout.h"

namespace whimbrel {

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
  for (const CsvRow& row : read_csv_numbers(folder / kManifestFile, names,
                                            "collect the data with the recipe that trains on it")) {
    by_file_[folder / row.first_cell].assign(row.values.begin(), row.values.end());
    for (const double value : row.values)
      fingerprint_ = Random::mix(fingerprint_ + std::bit_cast<uint64_t>(value));
  }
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

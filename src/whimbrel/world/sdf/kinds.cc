#include "whimbrel/world/sdf/kinds.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>

namespace whimbrel {

Kind guess_kind(const Object& object, bool is_plane, bool is_heightmap) {
  static const std::map<std::string, Kind> kWords = {
      {"ground", Kind::kGround},      {"terrain", Kind::kGround},   {"floor", Kind::kGround},
      {"asphalt", Kind::kGround},     {"grass", Kind::kGround},     {"road", Kind::kGround},
      {"building", Kind::kBuilding},  {"house", Kind::kBuilding},   {"school", Kind::kBuilding},
      {"apartment", Kind::kBuilding}, {"tree", Kind::kTree},        {"bush", Kind::kTree},
      {"vehicle", Kind::kVehicle},    {"bus", Kind::kVehicle},      {"car", Kind::kVehicle},
      {"suv", Kind::kVehicle},        {"truck", Kind::kVehicle},    {"wall", Kind::kWall},
      {"fence", Kind::kWall},         {"pole", Kind::kPole},        {"post", Kind::kPole},
      {"stairs", Kind::kStairs},      {"staircase", Kind::kStairs}, {"rail", Kind::kRail},
      {"ceiling", Kind::kCeiling},    {"other", Kind::kOther},      {"box", Kind::kBox},
      {"mailer", Kind::kBox}};
  const auto lies_flat = [&object] {
    const Vec3 size = bounds_of(object).sizes();
    return size.z() < 0.2 * size.head<2>().maxCoeff();
  };
  if (is_heightmap) return Kind::kGround;
  if (is_plane) return lies_flat() ? Kind::kGround : Kind::kWall;
  std::string letters = object.name;
  std::ranges::transform(letters, letters.begin(),
                         [](unsigned char c) { return std::isalpha(c) != 0 ? std::tolower(c) : ' '; });
  std::istringstream words(letters);
  for (std::string word; words >> word;) {
    const auto found = kWords.find(word);
    if (found != kWords.end() && (found->second != Kind::kGround || lies_flat())) return found->second;
  }
  return Kind::kOther;
}

}  // namespace whimbrel

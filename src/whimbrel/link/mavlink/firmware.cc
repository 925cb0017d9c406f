#include "whimbrel/link/mavlink/firmware.h"

#include <map>

namespace whimbrel::mavlink {

std::string Firmware::mode_name(uint32_t custom_mode) const {
  static const std::map<uint32_t, std::string> ardupilot = {
      {0, "STABILIZE"}, {1, "ACRO"},   {2, "ALT_HOLD"}, {3, "AUTO"},     {4, "GUIDED"}, {5, "LOITER"},
      {6, "RTL"},       {7, "CIRCLE"}, {9, "LAND"},     {16, "POSHOLD"}, {17, "BRAKE"}, {21, "SMART_RTL"}};
  static const std::map<uint32_t, std::string> px4 = {
      {0x001, "MANUAL"},   {0x002, "ALTITUDE"},   {0x003, "POSITION"}, {0x005, "ACRO"},
      {0x006, "OFFBOARD"}, {0x007, "STABILIZED"}, {0x204, "TAKEOFF"},  {0x304, "HOLD"},
      {0x404, "MISSION"},  {0x504, "RETURN"},     {0x604, "LAND"}};
  const auto& names = this == &kPx4 ? px4 : ardupilot;
  const auto found = names.find(this == &kPx4 ? custom_mode >> 16 : custom_mode);
  return found == names.end() ? "mode " + std::to_string(custom_mode) : found->second;
}

}  // namespace whimbrel::mavlink

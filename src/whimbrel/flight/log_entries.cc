#include "whimbrel/flight/log_entries.h"

#include <cmath>
#include <fstream>
#include <opencv2/imgcodecs.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image_bytes.h"
#include "whimbrel/flight/log.h"

namespace whimbrel {
namespace {

using Json = nlohmann::ordered_json;

// Short to write, and finer than any sensor. JSON has no NaN or infinity, so those become null.
double rounded(double value) { return std::round(value * 1e4) / 1e4; }

Json json_of(const Vec3& v) { return {rounded(v.x()), rounded(v.y()), rounded(v.z())}; }
Json json_of(const Quat& q) { return {rounded(q.w()), rounded(q.x()), rounded(q.y()), rounded(q.z())}; }

Json json_of(const Command& command) {
  if (const auto* velocity = std::get_if<VelocityCommand>(&command)) {
    Json json = {{"velocity", json_of(velocity->velocity_W)}};
    if (velocity->yaw_rad) json["yaw"] = rounded(*velocity->yaw_rad);
    return json;
  }
  if (const auto* attitude = std::get_if<AttitudeCommand>(&command)) {
    return {{"attitude", json_of(attitude->q_WB)}, {"thrust", rounded(attitude->thrust_over_weight)}};
  }
  return {{"motors", std::get<MotorCommand>(command).speeds}};
}

// Whole numbers keep a scan's line short.
Json json_of(const Scan& scan) {
  std::vector<int64_t> angles;
  std::vector<int64_t> distances;
  std::vector<int64_t> ages;
  for (const Scan::Beam& beam : scan.beams) {
    angles.push_back(std::lround(100 * degrees(beam.angle_rad)));
    distances.push_back(std::isfinite(beam.distance_m) ? std::lround(1e3 * beam.distance_m) : 0);
    ages.push_back(std::lround(1e3 * beam.age_s));
  }
  return {{"t", rounded(scan.time_s)},
          {"position", json_of(scan.X_WB.position)},
          {"attitude", json_of(scan.X_WB.rotation)},
          {"angles_cdeg", angles},
          {"distances_mm", distances},
          {"ages_ms", ages}};
}

Json json_of(const Decision::Sighting& seen) {
  const Box& box = seen.box;
  return {{"class", seen.name},
          {"score", rounded(seen.score)},
          {"xyxy", {rounded(box.left), rounded(box.top), rounded(box.right), rounded(box.bottom)}}};
}

float number_or_zero(const Json& value) { return value.is_number() ? value.get<float>() : 0; }

// Unlike a conversion, it throws if the number is negative or not whole.
size_t count_in(const Json& value) { return value.get_ref<const Json::number_unsigned_t&>(); }

Decision::Sighting read_sighting(const Json& seen) {
  const auto edge = [&](int index) { return number_or_zero(seen.at("xyxy").at(index)); };
  return {seen.at("class"), number_or_zero(seen.at("score")), {edge(0), edge(1), edge(2), edge(3)}};
}

void read_entry(const Json& entry, LoggedFlight& flight) {
  if (entry.at("kind") == "tick") {
    LoggedFlight::Moment moment{.time_s = entry.at("t"),
                                .state = entry.at("state"),
                                .leg = static_cast<int>(count_in(entry.value("leg", Json(0U))))};
    const Json p = entry.value("position", Json::array({nullptr}));
    if (p.at(0).is_number() && p.at(1).is_number() && p.at(2).is_number())
      moment.position_W = Vec3(p[0].get<double>(), p[1].get<double>(), p[2].get<double>());
    flight.moments.push_back(std::move(moment));
  } else if (entry.at("kind") == "decision") {
    LoggedFlight::Choice choice{.time_s = entry.at("t"), .status = entry.at("status")};
    if (!flight.moments.empty()) choice.leg = flight.moments.back().leg;
    for (const auto& [name, probability] : entry.at("classes").items()) {
      choice.classes.emplace_back(name, number_or_zero(probability));
    }
    for (const Json& seen : entry.value("boxes", Json::array())) choice.boxes.push_back(read_sighting(seen));
    if (entry.contains("frame")) {
      choice.frame_s = number_or_zero(entry["frame"].at("t"));
      choice.frame_offset = count_in(entry["frame"].at("offset"));
      choice.frame_bytes = count_in(entry["frame"].at("bytes"));
    }
    flight.choices.push_back(std::move(choice));
  }
}

}  // namespace

Json log_entry(const Goal& goal) {
  Json entry = {{"target", {goal.target_W.x(), goal.target_W.y()}}, {"speed_m_s", goal.speed_m_s}};
  if (goal.target_height_m) entry["target"].push_back(*goal.target_height_m);
  return entry;
}

Json log_entry(const Tick& tick) {
  const Observation& seen = tick.observation;
  Json entry = {
      {"kind", "tick"}, {"t", rounded(seen.time_s)}, {"state", tick.state}, {"airborne", seen.airborne}};
  if (tick.leg > 0) entry["leg"] = tick.leg;
  if (seen.estimate) {
    entry["pose_t"] = rounded(seen.estimate->time_s);
    entry["position"] = json_of(seen.estimate->X_WB.position);
    entry["attitude"] = json_of(seen.estimate->X_WB.rotation);
    entry["velocity"] = json_of(seen.estimate->velocity_W);
  }
  if (seen.frame) entry["frame_t"] = rounded(seen.frame->time_s);
  if (seen.range_down) entry["range_down"] = rounded(seen.range_down->distance_m);
  if (seen.range_forward) entry["range_forward"] = rounded(seen.range_forward->distance_m);
  if (seen.scan) entry["scan_t"] = rounded(seen.scan->time_s);
  if (seen.battery_fraction) entry["battery"] = rounded(*seen.battery_fraction);
  if (tick.sent) entry["sent"] = json_of(*tick.sent);
  return entry;
}

Json log_entry(const Observation& observation, const Decision& decision) {
  Json entry = {{"kind", "decision"},
                {"t", rounded(observation.time_s)},
                {"status", decision.status},
                {"command", json_of(decision.command)},
                {"classes", Json::object()}};
  for (const auto& [name, probability] : decision.classes) entry["classes"][name] = rounded(probability);
  for (const Decision::Sighting& seen : decision.boxes) entry["boxes"].push_back(json_of(seen));
  if (observation.scan) entry["scan"] = json_of(*observation.scan);
  if (const auto& frame = observation.frame) {
    entry["frame"] = {{"t", rounded(frame->time_s)},
                      {"position", json_of(frame->X_WC.position)},
                      {"attitude", json_of(frame->X_WC.rotation)},
                      {"size", {frame->lens.width, frame->lens.height}},
                      {"focal_px", rounded(frame->lens.focal_px())}};
  }
  return entry;
}

std::vector<std::string> leg_names(const nlohmann::json& header) {
  std::vector<std::string> names;
  if (!header.contains("legs")) return names;
  for (const auto& leg : header["legs"]) names.push_back(leg.value("name", ""));
  return names;
}

std::string in_leg(const std::vector<std::string>& names, int leg, const std::string& text) {
  return leg < 1 || leg > std::ssize(names) ? text : names[leg - 1] + ": " + text;
}

LoggedFlight LoggedFlight::read(const fs::path& folder) {
  const std::string path = (folder / kLogFile).string();
  std::ifstream file(path);
  if (!file) throw InputError("cannot read {}; name a folder that `fly --out` wrote", path);
  LoggedFlight flight{.folder = folder};
  size_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    const Json entry = Json::parse(line, nullptr, false);
    if (entry.is_discarded()) continue;
    try {
      if (!flight.header.is_null()) {
        read_entry(entry, flight);
      } else if (count_in(entry.at("format")) > kLogFormat) {
        throw InputError("{}: this Whimbrel reads flight logs of format {}; upgrade it", path, kLogFormat);
      } else {
        flight.header = entry;
        leg_names(flight.header);  // Checked here, where the line is known.
      }
    } catch (const Json::exception& error) {
      throw InputError("{}:{}: not a line of a flight log: {}", path, number, error.what());
    }
  }
  if (flight.header.is_null()) throw InputError("{} is empty or is no flight log", path);
  return flight;
}

std::string LoggedFlight::jpeg(const Choice& choice) const {
  const fs::path path = folder / kFramesFile;
  std::error_code missing;
  const size_t size = fs::file_size(path, missing);
  if (missing || choice.frame_offset > size || choice.frame_bytes > size - choice.frame_offset) return {};
  std::string bytes(choice.frame_bytes, '\0');
  std::ifstream(path, std::ios::binary).seekg(choice.frame_offset).read(bytes.data(), bytes.size());
  return bytes.starts_with("\xff\xd8") && bytes.ends_with("\xff\xd9") ? bytes : "";
}

cv::Mat LoggedFlight::frame(const Choice& choice) const {
  const std::string bytes = jpeg(choice);
  try {
    return decode_image_bytes(bytes, kFramesFile, cv::IMREAD_COLOR_RGB);
  } catch (const InputError&) {
    return {};  // A log that was cut short, or has no frame here, still makes a report.
  }
}

}  // namespace whimbrel

#include "whimbrel/flight/log_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace whimbrel {
namespace {

constexpr size_t kMostEvents = 200;
constexpr size_t kPictures = 12;

Table events(const LoggedFlight& flight) {
  Table table{.title = "Changes of state", .header = {"Time, s", "State"}};
  std::string state;
  for (const auto& moment : flight.moments) {
    if (moment.state == state || table.rows.size() == kMostEvents) continue;
    state = moment.state;
    table.rows.push_back({fmt::format("{:.2f}", moment.time_s), state});
  }
  return table;
}

Plot class_plot(const LoggedFlight& flight) {
  std::map<std::string, Series> by_class;
  const auto note = [&](const std::string& name, double time_s, float probability, Series::Style style) {
    Series& series = by_class.try_emplace(name, Series{.name = name, .style = style}).first->second;
    series.x.push_back(time_s);
    series.y.push_back(probability);
  };
  for (const auto& choice : flight.choices) {
    for (const auto& [name, probability] : choice.classes) {
      note(name, choice.time_s, probability, Series::Style::kLine);
    }
    for (const auto& seen : choice.boxes)
      note(seen.name + " box", choice.time_s, seen.score, Series::Style::kPoints);
  }
  Plot plot{.title = "What the model saw", .x_label = "Time, s", .y_label = "Probability"};
  for (auto& named : by_class) plot.series.push_back(std::move(named.second));
  return plot;
}

Gallery pictures(const LoggedFlight& flight) {
  Gallery gallery{.title = "The model's view"};
  const size_t step = flight.choices.size() / kPictures + 1;
  for (size_t i = 0; i < flight.choices.size(); i += step) {
    const auto& choice = flight.choices[i];
    const cv::Mat rgb = flight.frame(choice);
    if (!rgb.empty())
      gallery.pictures.push_back({rgb, fmt::format("{:.1f} s: {}", choice.time_s, choice.status)});
  }
  return gallery;
}

}  // namespace

Section estimated_path_section(const LoggedFlight& flight, const Goal& goal) {
  Series height{.name = "estimate"};
  Series ground_track{.name = "estimate"};
  for (const auto& moment : flight.moments) {
    if (!moment.position_W) continue;
    height.x.push_back(moment.time_s);
    height.y.push_back(moment.position_W->z());
    ground_track.x.push_back(moment.position_W->x());
    ground_track.y.push_back(moment.position_W->y());
  }
  const Series target{"target", {goal.target_W.x()}, {goal.target_W.y()}, Series::Style::kPoints};
  return {"Path",
          {Plot{"Height", "Time, s", "Up, m", {height}},
           Plot{"From above", "East, m", "North, m", {ground_track, target}, true}}};
}

std::vector<Section> decision_sections(const LoggedFlight& flight) {
  Section seen{.heading = "Camera"};
  if (Plot plot = class_plot(flight); !plot.series.empty()) seen.figures.emplace_back(std::move(plot));
  if (Gallery gallery = pictures(flight); !gallery.pictures.empty())
    seen.figures.emplace_back(std::move(gallery));
  std::vector<Section> sections;
  if (!seen.figures.empty()) sections.push_back(std::move(seen));
  sections.push_back({"Supervisor", {events(flight)}});
  return sections;
}

}  // namespace whimbrel

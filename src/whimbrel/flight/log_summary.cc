#include "whimbrel/flight/log_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace whimbrel {
namespace {

constexpr size_t kMostEvents = 200;
constexpr size_t kPictures = 12;
constexpr size_t kPicturesOfLeg = 6;

Table events(const LoggedFlight& flight) {
  Table table{.title = "Changes of state", .header = {"Time, s", "State"}};
  const std::vector<std::string> names = leg_names(flight.header);
  for (const auto& moment : flight.moments) {
    const std::string state = in_leg(names, moment.leg, moment.state);
    if (table.rows.empty() || (state != table.rows.back()[1] && table.rows.size() < kMostEvents))
      table.rows.push_back({fmt::format("{:.2f}", moment.time_s), state});
  }
  return table;
}

Plot class_plot(const LoggedFlight& flight, int leg) {
  std::map<std::string, Series> by_class;
  const auto note = [&](const std::string& name, double time_s, float probability, Series::Style style) {
    Series& series = by_class.try_emplace(name, Series{.name = name, .style = style}).first->second;
    series.x.push_back(time_s);
    series.y.push_back(probability);
  };
  for (const auto& choice : flight.choices) {
    if (choice.leg != leg && leg > 0) continue;
    for (const auto& [name, probability] : choice.classes) {
      note(name, choice.time_s, probability, Series::Style::kLine);
    }
    // Their names may hold measurements, so they share one series.
    for (const auto& seen : choice.boxes)
      note("detections", choice.time_s, seen.score, Series::Style::kPoints);
  }
  Plot plot{.title = in_leg(leg_names(flight.header), leg, "What the model saw"),
            .x_label = "Time, s",
            .y_label = "Probability"};
  for (auto& named : by_class) plot.series.push_back(std::move(named.second));
  return plot;
}

// Each leg that has a camera gets the same number.
Gallery pictures(const LoggedFlight& flight) {
  Gallery gallery{.title = "The model's view"};
  const std::vector<std::string> names = leg_names(flight.header);
  std::map<int, std::vector<const LoggedFlight::Choice*>> by_leg;
  for (const auto& choice : flight.choices) {
    if (choice.frame_bytes > 0) by_leg[choice.leg].push_back(&choice);
  }
  for (const auto& [leg, choices] : by_leg) {
    const size_t step = choices.size() / (names.empty() ? kPictures : kPicturesOfLeg) + 1;
    for (size_t i = 0; i < choices.size(); i += step) {
      const auto& choice = *choices[i];
      const cv::Mat rgb = flight.frame(choice);
      if (rgb.empty()) continue;
      gallery.pictures.push_back(
          {rgb, fmt::format("{:.1f} s: {}", choice.time_s, in_leg(names, leg, choice.status))});
    }
  }
  return gallery;
}

}  // namespace

std::array<Plot, 2> path_plots(const std::vector<LoggedFlight::Moment>& moments,
                               const std::vector<std::string>& names) {
  Plot height{"Height", "Time, s", "Up, m"};
  Plot from_above{"From above", "East, m", "North, m", {}, true};
  std::optional<int> leg;
  for (const auto& moment : moments) {
    if (!moment.position_W) continue;
    if (std::exchange(leg, moment.leg) != moment.leg) {
      const bool named = moment.leg >= 1 && moment.leg <= std::ssize(names);
      for (Plot* plot : {&height, &from_above})
        plot->series.push_back({named ? names[moment.leg - 1] : "estimate"});
    }
    height.series.back().x.push_back(moment.time_s);
    height.series.back().y.push_back(moment.position_W->z());
    from_above.series.back().x.push_back(moment.position_W->x());
    from_above.series.back().y.push_back(moment.position_W->y());
  }
  return {height, from_above};
}

Section estimated_path_section(const LoggedFlight& flight, const Goal& goal) {
  auto [height, from_above] = path_plots(flight.moments, leg_names(flight.header));
  from_above.series.push_back({"target", {goal.target_W.x()}, {goal.target_W.y()}, Series::Style::kPoints});
  return {"Path", {height, from_above}};
}

std::vector<Section> decision_sections(const LoggedFlight& flight) {
  Section seen{.heading = "Camera"};
  const auto legs = static_cast<int>(leg_names(flight.header).size());
  for (int leg = std::min(legs, 1); leg <= legs; ++leg) {
    if (Plot plot = class_plot(flight, leg); !plot.series.empty()) seen.figures.emplace_back(std::move(plot));
  }
  if (Gallery gallery = pictures(flight); !gallery.pictures.empty())
    seen.figures.emplace_back(std::move(gallery));
  std::vector<Section> sections;
  if (!seen.figures.empty()) sections.push_back(std::move(seen));
  sections.push_back({"Supervisor", {events(flight)}});
  return sections;
}

}  // namespace whimbrel

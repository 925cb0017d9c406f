#include "whimbrel/report/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "whimbrel/report/picture.h"

namespace whimbrel {
namespace {

using nlohmann::json;
using Style = Series::Style;

constexpr double kWidth = 1000;  // In the drawing's own units.
constexpr int kColours = 8;

// Larger values would overflow a range.
bool drawable(double value) { return std::abs(value) < 1e300; }
bool drawable(const Series& series, size_t i) { return drawable(series.x[i]) && drawable(series.y[i]); }
size_t length_of(const Series& series) { return std::min(series.x.size(), series.y.size()); }

bool has_backdrop(const Plot& plot) {
  const auto& [rgb, x_min, x_max, y_min, y_max] = plot.backdrop;
  return !rgb.empty() && drawable(x_max - x_min) && drawable(y_max - y_min) && x_min < x_max && y_min < y_max;
}

struct Axis {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  bool whole = true;  // Counts, such as epochs, get no ticks between whole numbers.

  double span() const { return high - low; }
  double share(double value) const { return (value - low) / span(); }

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
    whole = whole && value == std::round(value);
  }

  void widen(double below, double above) {
    low -= below;
    high += above;
  }

  void pad(double share_of_span) {
    const double size = std::max(std::abs(low), std::abs(high));
    const bool constant = span() <= std::max(1e-9 * size, 1e-290);
    const double margin = !constant ? share_of_span * span() : (size > 1e-280 ? 0.1 * size : 1);
    widen(margin, margin);
  }
};

// At multiples of 1, 2 or 5 times a power of ten.
json ticks_of(const Axis& axis, double most, bool upwards) {
  const double least_step = axis.span() / most;
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  double step = 10 * decade;
  for (const double factor : {5, 2, 1}) {
    if (factor * decade >= least_step) step = factor * decade;
  }
  if (axis.whole && axis.span() > 2) step = std::max(step, 1.0);
  const auto [unit, suffix] = step >= 1e10  ? std::pair(1.0, "")
                              : step >= 2e5 ? std::pair(1e6, "M")
                              : step >= 2e3 ? std::pair(1e3, "k")
                                            : std::pair(1.0, "");
  json ticks = json::array();
  for (auto i = static_cast<int64_t>(std::ceil(axis.low / step)); i * step <= axis.high; ++i) {
    const double share = axis.share(i * step);
    ticks.push_back({{"at", fmt::format("{:.2f}%", 100 * (upwards ? 1 - share : share))},
                     {"text", fmt::format("{:.11g}{}", i * step / unit, i == 0 ? "" : suffix)}});
  }
  return ticks;
}

// The ends, each stretch's extremes in x and y, and its first gap: no spike or dropout is lost.
std::set<size_t> thinned(const Series& series) {
  constexpr size_t kStretches = 400;
  const size_t length = length_of(series);
  const size_t stride = length / kStretches + 1;
  std::set<size_t> kept;
  for (size_t start = 0; start < length; start += stride) {
    std::vector<size_t> good;
    for (size_t i = start; i < std::min(length, start + stride); ++i) {
      if (drawable(series, i)) {
        good.push_back(i);
      } else if (good.size() == i - start) {
        kept.insert(i);
      }
    }
    if (good.empty()) continue;
    for (const std::vector<double>* values : {&series.x, &series.y}) {
      const auto [least, greatest] = std::ranges::minmax(good, {}, [&](size_t i) { return (*values)[i]; });
      kept.insert({least, greatest});
    }
  }
  if (length > 0) kept.insert({0, length - 1});
  return kept;
}

struct Frame {
  Axis x;
  Axis y;
  double height = 0.56 * kWidth;

  double across(double value) const { return kWidth * x.share(value); }
  double down(double value) const { return height * (1 - y.share(value)); }

  std::string line(const Series& series) const {
    const bool filled = series.style == Style::kGround;
    std::string path;
    bool drawing = false;
    const auto lift_pen = [&] {
      if (drawing) path += filled ? fmt::format("V{}z", height) : "h0";
      drawing = false;
    };
    for (const size_t i : thinned(series)) {
      if (!drawable(series, i)) {
        lift_pen();
        continue;
      }
      if (!drawing && filled) path += fmt::format("M{:.1f} {}", across(series.x[i]), height);
      path += fmt::format("{}{:.1f} {:.1f}", drawing || filled ? 'L' : 'M', across(series.x[i]),
                          down(series.y[i]));
      drawing = true;
    }
    lift_pen();
    return path;
  }

  // A dot that another would hide is left out.
  std::string dots(const Series& series) const {
    constexpr double kCell = 6;
    std::set<std::pair<int, int>> taken;
    std::string path;
    for (size_t i = 0; i < length_of(series); ++i) {
      if (!drawable(series, i)) continue;
      const double left = across(series.x[i]);
      const double top = down(series.y[i]);
      if (taken.emplace(left / kCell, top / kCell).second) path += fmt::format("M{:.1f} {:.1f}h0", left, top);
    }
    return path;
  }
};

Frame frame_around(const Plot& plot) {
  Frame frame;
  for (const Series& series : plot.series) {
    for (size_t i = 0; i < length_of(series); ++i) {
      if (!drawable(series, i)) continue;
      frame.x.include(series.x[i]);
      frame.y.include(series.y[i]);
    }
  }
  if (has_backdrop(plot)) {
    for (const double x : {plot.backdrop.x_min, plot.backdrop.x_max}) frame.x.include(x);
    for (const double y : {plot.backdrop.y_min, plot.backdrop.y_max}) frame.y.include(y);
  }
  if (frame.x.span() < 0) return frame;
  frame.x.pad(has_backdrop(plot) ? 0 : 0.02);
  frame.y.pad(has_backdrop(plot) ? 0 : 0.05);
  if (plot.equal_scales) {
    frame.height = std::round(kWidth * std::clamp(frame.y.span() / frame.x.span(), 0.3, 1.0));
    const double per_unit = std::max(frame.x.span() / kWidth, frame.y.span() / frame.height);
    const double spare_x = per_unit * kWidth - frame.x.span();
    const double spare_y = per_unit * frame.height - frame.y.span();
    // Over ground, the spare room is of more use as sky.
    const bool grounded = std::ranges::count(plot.series, Style::kGround, &Series::style) > 0;
    frame.x.widen(spare_x / 2, spare_x / 2);
    frame.y.widen(grounded ? 0 : spare_y / 2, grounded ? spare_y : spare_y / 2);
  }
  return frame;
}

json series_of(const Plot& plot, const Frame& frame) {
  constexpr std::array kLooks = {"line", "dashed", "points", "ground"};
  constexpr std::array kKeys = {"M2 6h22", "M2 6h22", "M13 6h0", "M2 1h22v10h-22z"};
  constexpr size_t kMostMarked = 12;
  json all = json::array();
  int colour = 0;
  for (const Series& series : plot.series) {
    const bool ground = series.style == Style::kGround;
    const bool points = series.style == Style::kPoints;
    const bool marked = points || (series.style == Style::kLine && length_of(series) <= kMostMarked);
    const auto style = static_cast<size_t>(series.style);
    all.insert(ground ? all.begin() : all.end(),  // Ground goes behind the rest.
               json{{"name", series.name},
                    {"look", fmt::format("{} c{}", kLooks.at(style), ground ? 0 : colour++ % kColours)},
                    {"key", kKeys.at(style)},
                    {"line", points ? "" : frame.line(series)},
                    {"dots", marked ? frame.dots(series) : ""}});
  }
  return all;
}

}  // namespace

json lay_out(const Plot& plot) {
  const Frame frame = frame_around(plot);
  const bool empty = frame.x.span() < 0;
  json figure = {{"type", "plot"}, {"title", plot.title}, {"empty", empty}};
  if (empty) return figure;
  const json y_ticks = ticks_of(frame.y, std::max(5.0, frame.height / 80), true);
  size_t widest = 2;
  for (const json& tick : y_ticks) widest = std::max(widest, tick["text"].get<std::string>().size());
  figure.update({{"x_label", plot.x_label},
                 {"y_label", plot.y_label},
                 {"width", kWidth},
                 {"height", frame.height},
                 {"margin_px", 8 + 7 * widest},
                 {"x_ticks", ticks_of(frame.x, 8, false)},
                 {"y_ticks", y_ticks},
                 {"series", series_of(plot, frame)}});
  if (has_backdrop(plot)) {
    const auto& [rgb, x_min, x_max, y_min, y_max] = plot.backdrop;
    figure["backdrop"] = {{"uri", data_uri(rgb)},
                          {"x", frame.across(x_min)},
                          {"y", frame.down(y_max)},
                          {"width", frame.across(x_max) - frame.across(x_min)},
                          {"height", frame.down(y_min) - frame.down(y_max)}};
  }
  return figure;
}

}  // namespace whimbrel

// Turns findings into the data that page.html shows. The template engine escapes every string.

#include "whimbrel/report/html.h"

#include <fmt/format.h>
#include <page_template.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <inja/inja.hpp>
#include <numeric>

#include "whimbrel/core/text.h"
#include "whimbrel/report/picture.h"
#include "whimbrel/report/plot.h"

namespace whimbrel {
namespace {

using nlohmann::json;

json lay_out(const Paragraph& paragraph) { return {{"type", "paragraph"}, {"text", paragraph.text}}; }

json lay_out(const Headlines& headlines) {
  json items = json::array();
  for (const auto& [value, label] : headlines.items) items.push_back({{"value", value}, {"label", label}});
  return {{"type", "headlines"}, {"items", items}};
}

// Figures line up on the right. They may have a sign and a unit, and some may be missing.
bool holds_numbers(const Table& table, size_t column) {
  constexpr size_t kLongestNumber = 24;
  size_t numbers = 0;
  for (const std::vector<std::string>& row : table.rows) {
    if (column >= row.size()) continue;
    const std::string& text = row[column];
    if (text.size() > kLongestNumber) return false;
    const size_t first = text.find_first_not_of("+-.");
    if (first != std::string::npos && std::isdigit(static_cast<unsigned char>(text[first])) != 0) ++numbers;
  }
  return column > 0 && 2 * numbers > table.rows.size();
}

json lay_out(const Table& table) {
  constexpr size_t kLongText = 40;
  std::vector<bool> numeric;
  const auto cells_of = [&](const std::vector<std::string>& texts) {
    json cells = json::array();
    for (size_t i = 0; i < texts.size(); ++i) {
      if (i == numeric.size()) numeric.push_back(holds_numbers(table, i));
      const char* look = numeric[i] ? "number" : (texts[i].size() > kLongText ? "long" : "");
      cells.push_back({{"text", texts[i]}, {"look", look}});
    }
    return cells;
  };
  json rows = json::array();
  for (const std::vector<std::string>& row : table.rows) rows.push_back(cells_of(row));
  return {{"type", "table"}, {"title", table.title}, {"header", cells_of(table.header)}, {"rows", rows}};
}

json lay_out(const ConfusionMatrix& matrix) {
  json rows = json::array();
  for (size_t truth = 0; truth < std::min(matrix.counts.size(), matrix.classes.size()); ++truth) {
    const std::vector<int>& counts = matrix.counts[truth];
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    json cells = json::array();
    for (size_t guess = 0; guess < counts.size(); ++guess) {
      const double share = total > 0 ? counts[guess] / total : 0;
      cells.push_back({{"count", counts[guess]},
                       {"share", total > 0 ? fmt::format("{:.1f}%", 100 * share) : "–"},
                       {"shade", fmt::format("{:.2f}", std::sqrt(share))},  // So that rare mistakes show.
                       {"look", guess == truth ? "right" : "wrong"}});
    }
    rows.push_back({{"name", matrix.classes[truth]}, {"cells", cells}});
  }
  return {{"type", "confusion"}, {"title", matrix.title}, {"classes", matrix.classes}, {"rows", rows}};
}

json lay_out(const Gallery& gallery) {
  json pictures = json::array();
  for (const auto& [rgb, caption] : gallery.pictures) {
    pictures.push_back({{"uri", data_uri(rgb)}, {"caption", caption}});
  }
  return {{"type", "gallery"}, {"title", gallery.title}, {"pictures", pictures}};
}

}  // namespace

void write_report(const Findings& findings, const fs::path& html) {
  json sections = json::array();
  for (const Section& section : findings.sections) {
    json figures = json::array();
    for (const Figure& figure : section.figures) {
      figures.push_back(std::visit([](const auto& one) { return lay_out(one); }, figure));
    }
    sections.push_back({{"heading", section.heading}, {"figures", std::move(figures)}});
  }
  inja::Environment engine;
  engine.set_html_autoescape(true);
  engine.set_search_included_templates_in_files(false);
  engine.include_template("style", engine.parse(kStyle));
  write_file(html,
             as_utf8(engine.render(kPage, {{"title", findings.title}, {"sections", std::move(sections)}})));
}

}  // namespace whimbrel

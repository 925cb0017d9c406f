#pragma once

// What a job found, as plain data. Jobs fill it in; report/ draws it. All strings are plain text.

#include <opencv2/core/mat.hpp>
#include <string>
#include <variant>
#include <vector>

namespace whimbrel {

struct Paragraph {
  std::string text;
};

// The few figures that a reader looks for first.
struct Headlines {
  struct Item {
    std::string value;
    std::string label;
  };
  std::vector<Item> items;
};

struct Table {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

struct Series {
  enum class Style {
    kLine,
    kDashed,
    kPoints,
    kGround,  // Filled grey from the line down to the plot's bottom edge.
  };
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  Style style = Style::kLine;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  bool equal_scales = false;

  // Drawn behind the series, if not empty: a map or heat map, with its top row at y_max.
  struct Backdrop {
    cv::Mat rgb;
    double x_min = 0;
    double x_max = 0;
    double y_min = 0;
    double y_max = 0;
  } backdrop;
};

struct ConfusionMatrix {
  std::string title;
  std::vector<std::string> classes;
  std::vector<std::vector<int>> counts;  // [true class][predicted class]
};

struct Gallery {
  struct Picture {
    cv::Mat rgb;
    std::string caption;
  };
  std::string title;
  std::vector<Picture> pictures;
};

using Figure = std::variant<Paragraph, Headlines, Table, Plot, ConfusionMatrix, Gallery>;

struct Section {
  std::string heading;
  std::vector<Figure> figures;
};

struct Findings {
  std::string title;
  std::vector<Section> sections;
};

}  // namespace whimbrel

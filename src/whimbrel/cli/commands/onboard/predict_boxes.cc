#include "whimbrel/cli/commands/onboard/predict_boxes.h"

#include <tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "whimbrel/cli/commands/onboard/predict_inputs.h"
#include "whimbrel/core/draw_boxes.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/text.h"
#include "whimbrel/report/film.h"

namespace whimbrel {
namespace {

using Found = std::vector<Detection>;

// Where each input's drawn copy goes. Nothing is written unless all can be.
std::vector<fs::path> plan_copies(const std::vector<PredictInput>& inputs, const fs::path& out,
                                  bool overwrite) {
  std::vector<fs::path> copies;
  std::map<fs::path, fs::path> sources;
  for (const PredictInput& input : inputs) sources.emplace(fs::weakly_canonical(input.file), input.file);
  for (const PredictInput& input : inputs) {
    fs::path& copy = copies.emplace_back(out / input.name);
    const std::string extension = lower_case(copy.extension());
    if (input.is_video) {
      copy.replace_extension(".mp4");
    } else if (extension != ".jpg" && extension != ".jpeg" && extension != ".png") {
      copy += ".png";
    }
    if (const auto [other, is_new] = sources.emplace(fs::weakly_canonical(copy), input.file); !is_new) {
      throw InputError(
          "the drawing of {} would replace {} or its drawing; choose another --out, or run them apart",
          input.file.string(), other->second.string());
    }
    refuse_overwrite(copy, overwrite);
  }
  return copies;
}

void draw_all(cv::Mat& bgr, const Found& found, const ModelInfo& info) {
  for (auto one = found.rbegin(); one != found.rend(); ++one)
    draw_box(bgr, one->box, info.classes[one->label], one->score);
}

void add(const ModelInfo& info, const fs::path& file, std::optional<size_t> frame, const Found& found,
         std::optional<int> decimals, Result& result) {
  nlohmann::ordered_json item = {{"file", file.string()}};
  result.text += (result.text.empty() ? "" : "\n") + in_one_line(file.string());
  if (frame) {
    item["frame"] = *frame;
    result.text += fmt::format(" frame {}", *frame);
  }
  result.text += fmt::format(": {} found", found.size());
  item["boxes"] = nlohmann::ordered_json::array();
  for (const auto& [box, label, score] : found) {
    item["boxes"].push_back({{"class", info.classes[label]},
                             {"score", rounded(score, decimals)},
                             {"xyxy", {box.left, box.top, box.right, box.bottom}}});
    result.text +=
        fmt::format("\n  {} {:.{}f} at {:.0f},{:.0f} to {:.0f},{:.0f}", in_one_line(info.classes[label]),
                    score, decimals.value_or(kTextDecimals), box.left, box.top, box.right, box.bottom);
  }
  result.json.push_back(std::move(item));
}

}  // namespace

double rounded(double value, std::optional<int> decimals) {
  return decimals ? std::stod(fmt::format("{:.{}f}", value, *decimals)) : value;
}

Result BoxPrediction::run(const Model& model, const std::vector<std::string>& names) const {
  const std::vector<PredictInput> inputs = list_inputs(names, topic);
  const std::vector<fs::path> copies =
      out.empty() ? std::vector<fs::path>() : plan_copies(inputs, out, overwrite);
  std::vector<std::vector<Found>> frames(inputs.size());
  // If there are to be copies, it leaves the picture drawn on, and blue first.
  const auto look = [&](cv::Mat& picture) {
    Found found = model.detect(picture, threshold);
    if (out.empty()) return found;
    cv::cvtColor(picture, picture, cv::COLOR_RGB2BGR);
    draw_all(picture, found, model.info());
    return found;
  };
  const auto needed = out.empty() ? std::optional(model.info().input_size) : std::nullopt;
  look_at_images(inputs, needed, [&](size_t i, Photo& photo) {
    const cv::Size2f full = photo.full;
    const cv::Size2f seen = photo.rgb.size();
    for (Detection& found : frames[i].emplace_back(look(photo.rgb))) {
      found.box = found.box.scaled(full.width / seen.width, full.height / seen.height)
                      .within({0, 0, full.width, full.height});
    }
    if (!out.empty()) write_image(copies[i], photo.rgb, false);
  });
  Result result{.json = nlohmann::ordered_json::array()};
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].is_video) {
      std::optional<Film> film;
      look_at_video(inputs[i], [&](Clip& clip) {
        frames[i].resize(clip.first_frame + clip.rgb.size());
        tbb::parallel_for(size_t{0}, clip.rgb.size(),
                          [&](size_t k) { frames[i][clip.first_frame + k] = look(clip.rgb[k]); });
        if (out.empty()) return;
        if (!film) film.emplace(copies[i], clip.frames_per_s);
        for (const cv::Mat& bgr : clip.rgb) film->add(bgr({0, 0, bgr.cols / 2 * 2, bgr.rows / 2 * 2}));
      });
      if (film) film->finish();
    }
    for (size_t frame = 0; frame < frames[i].size(); ++frame)
      add(model.info(), inputs[i].file, inputs[i].is_video ? std::optional(frame) : std::nullopt,
          frames[i][frame], decimals, result);
  }
  return result;
}

}  // namespace whimbrel

#include "whimbrel/cli/commands/training_options.h"

#include "whimbrel/cli/commands/onboard/foreign_options.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/learn/backbone.h"
#include "whimbrel/learn/hub.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {
namespace {

using Json = nlohmann::json;

constexpr const char* kSmallRecipe = "classify";
constexpr const char* kPretrainedRecipe = "classify-pretrained";

Config as_config(const Json& json) {
  return Config::parse(json.dump(-1, ' ', false, Json::error_handler_t::replace), "the command line");
}

Config load_named(const std::string& name) {
  return Config::load(find_resource("recipes", name, ".yaml"), "recipes");
}

double usual_rate(const std::string& optimizer) {
  return TrainSettings::parse(as_config({{"optimizer", optimizer}})).learning_rate;
}

}  // namespace

void TrainingOptions::declare(Arguments& arguments) {
  arguments.text("--network", network_,
                 "A pretrained backbone, such as resnet18 or timm/resnet50.a1_in1k; or `small`, which needs "
                 "no download");
  arguments.text("--weights", weights_,
                 "A safetensors file or folder with the backbone's weights, instead of the hub's");
  arguments.text("--freeze", freeze_,
                 "The last layer that keeps its weights, such as stride16 or features; or none");
  arguments.integer("--size", side_px_, 4, 4096, "The side of the model's input in pixels");
  arguments.text("--classes", classes_, "For classify: only these classes, as A,B");
  arguments.integer("--batch-size", batch_size_, 2, 4096, "Instead of the recipe's");
  arguments.number("--learning-rate,--lr", learning_rate_, 1e-9, 100,
                   "The peak rate, instead of the recipe's");
  arguments.text("--optimizer", optimizer_, "muon, adamw, adam, sgd, rmsprop, adagrad or adadelta");
  arguments.flag("--flip", flip_, "Also train on mirror images, in which left and right classes swap");
}

Config TrainingOptions::classify_recipe(const std::string& name, const std::string& init) const {
  const bool wants_small = lower_case(network_) == "small";
  if (!init.empty() && (!network_.empty() || !weights_.empty() || side_px_))
    throw InputError(
        "--init brings its own network, weights and size; leave out --network, --weights and --size");
  if (name != "default") return load_named(name);
  if (!init.empty()) {
    const Config stored = Config::parse(Model(init).info().recipe, init);
    return load_named(Backbone::of(stored["network"]) ? kPretrainedRecipe : kSmallRecipe);
  }
  if (wants_small) return load_named(kSmallRecipe);
  Config pretrained = load_named(kPretrainedRecipe);
  if (!network_.empty() || !weights_.empty() || !freeze_.empty()) return pretrained;
  try {
    if (const std::optional<Backbone> backbone = Backbone::of(pretrained["network"])) backbone->fetch();
    return pretrained;
  } catch (const HubError& error) {
    log_warning(error.what());
    log_warning("training the small network from nothing instead, which needs more photos to do as well");
    return load_named(kSmallRecipe);
  }
}

Config TrainingOptions::applied_to(const Config& recipe) const {
  Json changes = Json::object();
  if (!Backbone::of(recipe["network"])) {
    if (!weights_.empty() || (!network_.empty() && lower_case(network_) != "small"))
      throw InputError(
          "--network and --weights replace a recipe's backbone, and this recipe has none; leave them out");
  } else if (!network_.empty()) {
    changes["network"]["backbone"] = network_;
  }
  if (!weights_.empty()) changes["network"]["weights"] = weights_;
  if (!freeze_.empty()) changes["train"]["freeze"] = lower_case(freeze_) == "none" ? "" : freeze_;
  if (side_px_) changes["camera"] = {{"width", *side_px_}, {"height", *side_px_}};
  if (has_classes()) changes["data"]["classes"] = split_names(classes_);
  if (batch_size_) changes["train"]["batch_size"] = *batch_size_;
  if (flip_) changes["train"]["augment"]["flip"] = true;
  if (!optimizer_.empty()) changes["train"]["optimizer"] = optimizer_;
  if (learning_rate_) {
    changes["train"].update({{"learning_rate", *learning_rate_}, {"fine_tune_rate", 1}});
  } else if (const Config rate = recipe["train"]["learning_rate"]; rate && !optimizer_.empty()) {
    // Optimizers' rates differ a thousandfold, so the recipe's carries over as a share of the usual one.
    std::string own = "muon";
    recipe["train"].read("optimizer", own);
    changes["train"]["learning_rate"] = rate.number() / usual_rate(own) * usual_rate(optimizer_);
  }
  return changes.empty() ? recipe : recipe.changed_by(as_config(changes));
}

}  // namespace whimbrel

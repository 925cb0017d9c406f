#include "whimbrel/lab/identify/identify.h"

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/report/html.h"

namespace whimbrel {
namespace {

class Identify : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("LOG", logs_, "CSV logs of flights in still air");
    arguments.path("--out", out_, "The vehicle file to write; its report goes beside it, as .html");
    arguments.texts("--test", tests_, "Logs to score the fit on");
    arguments.path("--columns", columns_,
                   "A YAML file that names the columns; by default NanoBench's layout");
    arguments.text("--base", base_, "The vehicle to start from: iris, x500, crazyflie, or a file");
    arguments.number("--mass", mass_kg_, 0.005, 500, "The weighed mass in kg, which no log can show");
    arguments.overwrite(overwrite_);
    arguments.require("LOG");
    arguments.require("--out");
  }

  Result run() override {
    const fs::path report = fs::path(out_).replace_extension(".html");
    if (out_.extension() != ".yaml" && out_.extension() != ".yml") {
      throw InputError("--out {}: name a vehicle file, such as vehicle.yaml", out_.string());
    }
    for (const fs::path& result : {out_, report}) refuse_overwrite(result, overwrite_);
    const auto columns =
        columns_.empty() ? identify::Columns::nanobench() : identify::Columns::parse(Config::load(columns_));
    const Airframe base = base_airframe(columns);
    const auto read = [&](const std::vector<std::string>& paths) {
      std::vector<identify::FlightLog> logs;
      logs.reserve(paths.size());
      for (const std::string& path : paths) logs.push_back(identify::read_flight_log(path, columns));
      return logs;
    };
    auto [airframe, summary] = identify::identify(base, read(logs_), read(tests_));
    write_file(out_, to_yaml(airframe));
    write_report({"A vehicle fitted to its flights", std::move(summary.sections)}, report);
    summary.json.update({{"vehicle", out_.string()}, {"report", report.string()}});
    return {summary.json, fmt::format("{}\nwrote {} and {}", summary.text, out_.string(), report.string())};
  }

 private:
  Airframe base_airframe(const identify::Columns& columns) const {
    if (base_.empty() && !columns_.empty()) {
      throw InputError(
          "logs do not show a vehicle's size or rotor layout; name the nearest vehicle with --base");
    }
    Airframe base = load_airframe(base_.empty() ? "crazyflie" : base_);
    if (base.rotors.size() != columns.motors.size()) {
      throw InputError("the logs have {} motors, but '{}' has {}; choose another --base",
                       columns.motors.size(), base.name, base.rotors.size());
    }
    return mass_kg_ ? base.with_mass(*mass_kg_) : base;
  }

  std::vector<std::string> logs_;
  std::vector<std::string> tests_;
  fs::path out_;
  fs::path columns_;
  std::string base_;
  std::optional<double> mass_kg_;
  bool overwrite_ = false;
};

const bool kRegistered =
    register_command<Identify>("identify", "Fit a vehicle file to flight logs",
                               "whimbrel identify a.csv b.csv --test c.csv --out mine.yaml");

}  // namespace
}  // namespace whimbrel

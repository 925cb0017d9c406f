// Users' own policies in the skills' scenarios: stepped by Gymnasium, or evaluated.

#include "binding.h"
#include "whimbrel/lab/practice/fleet.h"
#include "whimbrel/report/html.h"
#include "whimbrel/skills/takeoff/skill.h"

namespace whimbrel::binding {
namespace {

using practice::FlightFleet;
using practice::Senses;
using Size = std::pair<int, int>;

void require_within(std::optional<double> value, double low, double high, const char* name) {
  if (value && (std::isnan(*value) || *value < low || *value > high))
    throw InputError("{} must be from {} to {}", name, low, high);
}

void construct_request(ScenarioRequest* self, uint64_t seed, int flight, const std::string& world,
                       const std::string& light, const std::vector<double>& start,
                       const std::vector<double>& target, std::optional<double> speed_m_s,
                       std::optional<double> wind_m_s, const std::string& airframe) {
  require_within(flight, 0, 1e9, "flight");
  require_within(speed_m_s, 0.1, 15, "speed_m_s");
  require_within(wind_m_s, 0, 40, "wind_m_s");
  if ((!start.empty() && start.size() != 3) || target.size() == 1 || target.size() > 3)
    throw InputError("start is (x, y, z), and target is that or (x, y)");
  for (const std::vector<double>& point : {start, target}) {
    for (const double coordinate : point) require_within(coordinate, -1e7, 1e7, "a coordinate");
  }
  new (self) ScenarioRequest{.seed = seed,
                             .flight = flight,
                             .world = world,
                             .light = light,
                             .start = start,
                             .target = target,
                             .speed_m_s = speed_m_s,
                             .wind_m_s = wind_m_s,
                             .airframe = airframe};
}

void advance(FlightFleet& self, const Array<const float>& actions, const Array<uint8_t>& images,
             const Array<float>& states, const Array<float>& scans, const Array<float>& rewards,
             const Array<uint8_t>& endings) {
  const size_t copies = self.copies();
  const Pinhole& lens = *self.needs().camera;
  self.advance(
      span_of(actions, copies * practice::kActionSize, "actions"),
      {span_of(images, copies * 3 * lens.width * lens.height, "images"),
       span_of(states, copies * practice::kStateSize, "states"),
       span_of(scans, self.needs().lidar ? copies * practice::kScanSize : 0, "scans"),
       span_of(rewards, copies, "rewards"),
       {reinterpret_cast<FlightFleet::Ending*>(span_of(endings, copies, "endings").data()), copies}});
}

Job job_for(const std::string& skill, const std::string& recipe, const ScenarioRequest& request,
            std::optional<int> flights, const std::string& out) {
  require_within(flights, 1, 1e6, "flights");
  return {.recipe = load_recipe(skill, recipe),
          .seed = request.seed,
          .out = out,
          .flights = flights,
          .scenario = request};
}

std::string evaluate(const std::string& skill, const Job& job, bool overwrite) {
  const fs::path report = job.out / "report.html";
  if (!job.out.empty()) refuse_overwrite(report, overwrite);
  Summary summary = find_lab(skill).evaluate(job);
  if (!job.out.empty()) {
    write_report({"Evaluation: " + skill, std::move(summary.sections)}, report);
    summary.json["report"] = report.string();
  }
  return summary.json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Each `begin` gives the policy of one flight.
void fly_by_sight(Job& job, const std::string& skill, const std::function<practice::Policy()>& begin,
                  Size size) {
  job.pilot = [begin, needs = practice::needs_of(skill, {size.first, size.second})](const Goal& goal) {
    return practice::fly_by(begin(), needs, goal);
  };
}

void take_off(Job& job, const std::function<TakeoffPolicy()>& begin) {
  job.pilot = [begin, options = job.recipe["fly"]](const Goal& goal) -> std::shared_ptr<Skill> {
    return make_takeoff_by_policy(begin(), goal, options);
  };
}

}  // namespace

void bind_flights(nb::module_& module) {
  nb::class_<ScenarioRequest>(module, "Scenarios")
      .def("__init__", construct_request, nb::kw_only(), "seed"_a = 0, "flight"_a = 0, "world"_a = "",
           "light"_a = "", "start"_a = std::vector<double>(), "target"_a = std::vector<double>(),
           "speed_m_s"_a = nb::none(), "wind_m_s"_a = nb::none(), "airframe"_a = "");
  module.attr("STATE_SIZE") = practice::kStateSize;
  module.attr("ACTION_SIZE") = practice::kActionSize;
  nb::class_<FlightFleet>(module, "FlightFleet")
      .def(
          "__init__",
          [](FlightFleet* self, const std::string& skill, const ScenarioRequest& request, int copies,
             Size size) { new (self) FlightFleet(skill, request, copies, {size.first, size.second}); },
          "skill"_a, "scenarios"_a, "copies"_a, "image_size"_a = Size(), WithoutGil())
      .def_prop_ro("image_size",
                   [](const FlightFleet& self) {
                     return Size(self.needs().camera->width, self.needs().camera->height);
                   })
      .def_prop_ro("scan_size",
                   [](const FlightFleet& self) { return self.needs().lidar ? practice::kScanSize : 0; })
      .def_prop_ro("steps_per_s", [](const FlightFleet& self) { return self.needs().decisions_per_s; })
      .def("advance", advance, "actions"_a, "images"_a.noconvert(), "states"_a.noconvert(),
           "scans"_a.noconvert(), "rewards"_a.noconvert(), "endings"_a.noconvert(), WithoutGil());
  nb::class_<Senses>(module, "Senses")
      .def_prop_ro(
          "image",
          [](const Senses& self) { return array_of(self.rgb.clone()); })  // The supervisor keeps the frame.
      .def_ro("state", &Senses::state)
      .def_ro("scan", &Senses::scan_m);
  nb::class_<Job>(module, "Evaluation")
      .def(nb::new_(&job_for), "skill"_a, "recipe"_a, "scenarios"_a, "flights"_a.none(), "out"_a)
      .def_rw("model", &Job::model)
      .def("fly_by_sight", fly_by_sight)
      .def("take_off", take_off)
      .def(
          "run",
          [](const Job& self, const std::string& skill, bool overwrite) {
            return evaluate(skill, self, overwrite);
          },
          WithoutGil());
}

}  // namespace whimbrel::binding

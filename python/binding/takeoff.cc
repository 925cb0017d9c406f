#include <algorithm>
#include <cmath>

#include "binding.h"
#include "whimbrel/lab/takeoff/environment.h"

namespace whimbrel::binding {
namespace {

using takeoff::TakeoffEnvironment;

void construct(TakeoffEnvironment* self, int copies, uint64_t seed, const std::string& recipe,
               const std::string& airframe, std::optional<double> wind_m_s) {
  if (copies < 1 || copies > 1'000'000) throw InputError("copies must be from 1 to 1000000");
  if (wind_m_s && (std::isnan(*wind_m_s) || *wind_m_s < 0 || *wind_m_s > 40))
    throw InputError("wind_m_s must be from 0 to 40");
  const Config loaded = Config::load(find_resource("recipes", recipe, ".yaml"), "recipes");
  new (self) TakeoffEnvironment(takeoff::Task::parse(loaded, load_airframe(airframe), wind_m_s), copies,
                                Random(seed, "python"));
}

void restart(TakeoffEnvironment& self, int copy, const Array<float>& row) {
  if (copy < 0 || copy >= self.sizes().copies) throw InputError("there is no copy {}", copy);
  self.restart(copy, span_of(row, self.sizes().row(), "row"));
}

void step(TakeoffEnvironment& self, const Array<const float>& actions, const Array<float>& rows,
          const Array<float>& rewards, const Array<uint8_t>& endings) {
  const Environment::Sizes sizes = self.sizes();
  const size_t copies = sizes.copies;
  const auto chosen = span_of(actions, copies * sizes.actions, "actions");
  for (const float action : chosen) {
    if (!std::isfinite(action) ||
        (sizes.choices > 0 && (action < 0 || action >= static_cast<float>(sizes.choices)))) {
      throw InputError("the action {} is outside the action space", action);
    }
  }
  auto* ended = reinterpret_cast<Environment::Ending*>(span_of(endings, sizes.copies, "endings").data());
  self.step(chosen, span_of(rows, copies * sizes.row(), "rows"), span_of(rewards, sizes.copies, "rewards"),
            {ended, endings.size()});
}

// Gymnasium's way: a copy that ended at the last step ignores its action and starts again. All copies share
// each step of the physics, so it takes that step too, and is then put back at the start.
void advance(TakeoffEnvironment& self, const Array<const float>& actions, const Array<float>& rows,
             const Array<float>& rewards, const Array<uint8_t>& endings) {
  const size_t copies = self.sizes().copies;
  const size_t width = self.sizes().row();
  const std::span<float> all = span_of(rows, copies * width, "rows");
  const std::span<uint8_t> ended = span_of(endings, copies, "endings");
  std::vector<int> restarting;
  for (int copy = 0; copy < std::ssize(ended); ++copy) {
    if (ended[copy] != 0) restarting.push_back(copy);
  }
  for (const int copy : restarting) self.restart(copy, all.subspan(copy * width, width));
  step(self, actions, rows, rewards, endings);
  for (const int copy : restarting) {
    self.restart(copy, all.subspan(copy * width, width));
    rewards.data()[copy] = 0;
    ended[copy] = 0;
  }
}

nb::list take_finished(TakeoffEnvironment& self) {
  nb::list finished;
  for (const auto& [copy, episode] : self.take_finished()) {
    finished.append(nb::make_tuple(copy, episode.held(), episode.peak_drift_m));
  }
  return finished;
}

}  // namespace

void bind_takeoff(nb::module_& module) {
  const auto size = [](int Environment::Sizes::* which) {
    return [which](const TakeoffEnvironment& self) { return self.sizes().*which; };
  };
  nb::class_<TakeoffEnvironment>(module, "TakeoffFleet")
      .def("__init__", construct, "copies"_a, "seed"_a, "recipe"_a = "takeoff", "airframe"_a = "iris",
           "wind_m_s"_a = nb::none())
      .def_prop_ro("observations", size(&Environment::Sizes::observations))
      .def_prop_ro("hints", size(&Environment::Sizes::hints))
      .def_prop_ro("actions", size(&Environment::Sizes::actions))
      .def_prop_ro("choices", size(&Environment::Sizes::choices))
      .def("restart", restart, "copy"_a, "row"_a.noconvert())
      .def("step", step, "actions"_a, "rows"_a.noconvert(), "rewards"_a.noconvert(), "endings"_a.noconvert(),
           WithoutGil())
      .def("advance", advance, "actions"_a, "rows"_a.noconvert(), "rewards"_a.noconvert(),
           "endings"_a.noconvert(), WithoutGil())
      .def("take_finished", take_finished);
}

}  // namespace whimbrel::binding

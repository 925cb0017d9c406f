#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/takeoff/environment.h"

namespace whimbrel {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using takeoff::TakeoffEnvironment;

template <class Value>
using Array = nb::ndarray<Value, nb::c_contig, nb::device::cpu>;

template <class Value>
std::span<Value> span_of(const Array<Value>& array, int size, const char* name) {
  if (array.size() != static_cast<size_t>(size))
    throw InputError("{} must hold {} numbers, not {}", name, size, array.size());
  return {array.data(), array.size()};
}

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
  const auto chosen = span_of(actions, sizes.copies * sizes.actions, "actions");
  for (const float action : chosen) {
    if (!std::isfinite(action) ||
        (sizes.choices > 0 && (action < 0 || action >= static_cast<float>(sizes.choices)))) {
      throw InputError("the action {} is outside the action space", action);
    }
  }
  auto* ended = reinterpret_cast<Environment::Ending*>(span_of(endings, sizes.copies, "endings").data());
  self.step(chosen, span_of(rows, sizes.copies * sizes.row(), "rows"),
            span_of(rewards, sizes.copies, "rewards"), {ended, endings.size()});
}

nb::list take_finished(TakeoffEnvironment& self) {
  nb::list finished;
  for (const auto& [copy, episode] : self.take_finished()) {
    finished.append(nb::make_tuple(copy, episode.held(), episode.peak_drift_m));
  }
  return finished;
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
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
      .def("step", step, "actions"_a, "rows"_a.noconvert(), "rewards"_a.noconvert(), "endings"_a.noconvert())
      .def("take_finished", take_finished);
}

}  // namespace whimbrel

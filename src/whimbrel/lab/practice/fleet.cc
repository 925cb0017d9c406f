#include "whimbrel/lab/practice/fleet.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/flight/arrival.h"

namespace whimbrel::practice {
namespace {

constexpr double kSensorWait_s = 0.05;
constexpr float kPrize = 10;  // For arriving, and the cost of failing, in metres of progress.
constexpr int kMostCopies = 4096;
constexpr int kFirstFlight = 1'000'000'001;  // Past any that `eval` and `fly` can number.

}  // namespace

Flight::Flight(Scenario scenario, const Needs& needs)
    : scenario_(std::move(scenario)),
      vehicle_(scenario_.scene, scenario_.start, scenario_.sim, scenario_.random) {
  vehicle_.launch(needs.launch_height_m);
  do {
    advance({}, kSensorWait_s);
  } while (((needs.camera && !observation_.frame) || (needs.lidar && !observation_.scan)) &&
           flown_s() < scenario_.timeout_s);
  if (needs.camera && !observation_.frame) throw JobError("the scenario's camera gives no frame");
  start_s_ = vehicle_.now_s();
}

void Flight::advance(const VelocityCommand& command, double duration_s) {
  vehicle_.send(command);
  vehicle_.wait_until(vehicle_.now_s() + duration_s);
  observation_ = vehicle_.observe();
}

FlightFleet::FlightFleet(const std::string& skill, ScenarioRequest request, int copies, cv::Size image_size)
    : lab_(find_lab(skill)), needs_(needs_of(skill, image_size)), request_(std::move(request)) {
  if (copies < 1 || copies > kMostCopies) throw InputError("copies must be from 1 to {}", kMostCopies);
  copies_.resize(copies);
}

void FlightFleet::restart(size_t index) {
  Copy& copy = copies_[index];
  ScenarioRequest request = request_;
  request.seed = Random::mix(Random::mix(request.seed) + index);
  request.flight = kFirstFlight + copy.flights++;
  copy.flight.reset();  // So that two worlds are never held at once.
  copy.flight = std::make_unique<Flight>(lab_.scenario(request, needs_), needs_);
}

std::pair<float, FlightFleet::Ending> FlightFleet::step(Flight& flight, std::span<const float> action) const {
  const Scenario& scenario = flight.scenario();
  const auto distance_m = [&] { return way_to(scenario.goal, flight.truth().state().X_WB.position).norm(); };
  const double before_m = distance_m();
  flight.advance(command_for(action, *flight.observation().estimate, scenario.goal),
                 1 / needs_.decisions_per_s);
  const auto progress = static_cast<float>(before_m - distance_m());
  if (flight.truth().collision()) return {progress - kPrize, Ending::kFailed};
  if (seems_there(*flight.observation().estimate, scenario.goal)) {
    if (distance_m() <= scenario.arrival_radius_m) return {progress + kPrize, Ending::kReached};
    return {progress, Ending::kFailed};
  }
  return {progress, flight.flown_s() >= scenario.timeout_s ? Ending::kTruncated : Ending::kNone};
}

void FlightFleet::advance(std::span<const float> actions, const Batch& batch) {
  for (size_t i = 0; i < copies(); ++i) check_action(actions.subspan(i * kActionSize, kActionSize));
  const auto advance_one = [&](size_t i) {
    std::pair<float, Ending> result = {0, Ending::kNone};
    if (copies_[i].flight && batch.endings[i] == Ending::kNone) {
      result = step(*copies_[i].flight, actions.subspan(i * kActionSize, kActionSize));
    } else {
      restart(i);
    }
    std::tie(batch.rewards[i], batch.endings[i]) = result;
    const Senses senses(copies_[i].flight->observation(), copies_[i].flight->scenario().goal);
    const cv::Size size(needs_.camera->width, needs_.camera->height);
    CV_Assert(senses.rgb.size() == size);
    senses.rgb.copyTo(cv::Mat(size, CV_8UC3, &batch.images[i * 3 * size.area()]));
    std::ranges::copy(senses.state, &batch.states[i * kStateSize]);
    if (!batch.scans.empty()) std::ranges::copy(senses.scan_m, &batch.scans[i * kScanSize]);
  };
  tbb::parallel_for(size_t{0}, copies(),
                    [&](size_t i) { tbb::this_task_arena::isolate([&] { advance_one(i); }); });
}

}  // namespace whimbrel::practice

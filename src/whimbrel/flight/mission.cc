#include "whimbrel/flight/mission.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/flight/hand_over.h"
#include "whimbrel/flight/phases.h"
#include "whimbrel/flight/sensor_watch.h"
#include "whimbrel/flight/ticker.h"

namespace whimbrel {
namespace {

const char* outcome_of(Ending ending) {
  if (ending == Ending::kArrived) return "reached";
  return ending == Ending::kTimeout ? "timeout" : "aborted";
}

// Runs a check, and says which leg failed it.
template <class Check>
auto for_leg(const Leg& leg, const Check& check) {
  try {
    return check();
  } catch (const InputError& error) {
    throw InputError("{}: {}", leg.source, error.what());
  } catch (const JobError& error) {
    throw JobError("{}: {}", leg.source, error.what());
  }
}

Departure later_departure(const Departure& first, const Vec3& position_W) {
  return {.position_W = position_W, .ground_z_m = first.ground_z_m, .in_mid_flight = true};
}

// Flies a mission that has been checked.
class Journey {
 public:
  Journey(Vehicle& vehicle, const std::vector<Leg>& legs, const MissionOptions& options, Departure first)
      : vehicle_(vehicle), legs_(legs), options_(options), flight_(options.flight), first_(std::move(first)) {
    flight_.on_tick = [this](const Tick& tick) { report(tick); };
    for (const Leg& leg : legs) result_.legs.push_back({leg.name});
  }

  MissionResult fly() {
    for (; index_ < legs_.size(); ++index_) {
      FlownLeg& flown = result_.legs[index_];
      flown.begin_s = vehicle_.now_s();
      const FlightResult ended = fly_leg(legs_[index_], flown);
      flown.outcome = outcome_of(ended.ending);
      if (ended.ending == Ending::kArrived) continue;
      flown.reason = ended.reason;
      break;
    }
    return result_;
  }

 private:
  FlightResult fly_leg(const Leg& leg, FlownLeg& flown) {
    const Needs needs = leg.skill->needs();
    std::optional<std::string> failure = prepare(needs);
    if (index_ == 0) {
      if (failure) throw JobError("not arming: {}", *failure);
      failure = launch(vehicle_, needs, flight_);
      launched_s_ = vehicle_.now_s();
    } else if (FlightResult handed = hand_over(leg, failure); handed.ending != Ending::kArrived) {
      flown.hand_over_s = handed.duration_s;
      return handed;
    }
    flown.hand_over_s = vehicle_.now_s() - *flown.begin_s;
    const Envelope envelope = settle(leg.limits, index_ == 0 ? first_ : here(), leg.goal, needs);
    FlightResult ended = run({leg.skill, envelope, failure, index_ + 1 == legs_.size()});
    flown.duration_s = ended.duration_s;
    return ended;
  }

  // Returns what went wrong, if anything, so that the vehicle is stopped and landed in good order.
  std::optional<std::string> prepare(const Needs& needs) const {
    try {
      if (options_.equip) options_.equip(needs);
      if (options_.on_leg) options_.on_leg(index_);
      return std::nullopt;
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  FlightResult hand_over(const Leg& leg, const std::optional<std::string>& failure) {
    const auto skill = std::make_shared<HandOver>(
        leg, leg.skill->needs().indoors && legs_[index_ - 1].skill->needs().indoors);
    const Goal station{position_W_.head<2>(), leg.start_z_m, HandOver::kSpeed_m_s};
    handing_over_ = true;
    FlightResult handed = run({skill, settle({}, here(), station, skill->needs()), failure, false});
    handing_over_ = false;
    return handed;
  }

  FlightResult run(const Stage& stage) {
    goes_on_ = !stage.last;
    FlightResult ended = fly_stage(vehicle_, stage, flight_);
    result_.legs[index_].held_s += ended.held_s;
    if (goes_on_ && ended.ending == Ending::kArrived) Ticker(vehicle_).wait();
    return ended;
  }

  Departure here() const { return later_departure(first_, position_W_); }

  Envelope settle(const Limits& own, const Departure& departure, const Goal& goal, const Needs& needs) const {
    Limits whole = flight_.limits;
    if (whole.duration_s) *whole.duration_s -= vehicle_.now_s() - launched_s_;
    return Envelope::plan(own, departure, goal, needs, vehicle_.lockstep()).within(whole, first_.position_W);
  }

  void report(const Tick& tick) {
    if (has_usable_pose(tick.observation)) position_W_ = tick.observation.estimate->X_WB.position;
    if (!options_.flight.on_tick) return;
    const bool between =
        (handing_over_ && tick.state == "flying") || (goes_on_ && tick.state == "stopping: arrived");
    options_.flight.on_tick({tick.observation, tick.sent,
                             !between        ? tick.state
                             : handing_over_ ? "handing over"
                                             : "arrived",
                             static_cast<int>(index_) + 1});
  }

  Vehicle& vehicle_;
  const std::vector<Leg>& legs_;
  const MissionOptions& options_;
  FlightOptions flight_;
  Departure first_;

  MissionResult result_;
  size_t index_ = 0;
  Vec3 position_W_ = first_.position_W;  // The last that could be trusted.
  double launched_s_ = 0;
  bool handing_over_ = false;
  bool goes_on_ = false;
};

}  // namespace

std::vector<Envelope> check_mission(Vehicle& vehicle, const std::vector<Leg>& legs,
                                    const MissionOptions& options) {
  const auto await = [&](const Leg& leg) {
    return for_leg(leg, [&] {
      if (options.equip) options.equip(leg.skill->needs());
      return await_sensors(vehicle, leg.skill->needs(), options.flight);
    });
  };
  std::for_each(legs.begin() + 1, legs.end(), await);
  const Observation start = await(legs.front());
  const Departure first = Departure::of(start, legs.front().skill->needs());

  std::vector<Envelope> envelopes;
  Departure departure = first;
  Limits whole = options.flight.limits;
  for (const Leg& leg : legs) {
    const Needs needs = leg.skill->needs();
    if (leg.start_z_m) departure.position_W.z() = *leg.start_z_m;
    const Envelope own = Envelope::plan(leg.limits, departure, leg.goal, needs, vehicle.lockstep());
    envelopes.push_back(own.within(whole, first.position_W));
    for_leg(leg, [&] {
      if (leg.start_z_m && !own.simulated && !needs.indoors && *leg.start_z_m < first.ground_z_m + kNoRoom_m)
        throw InputError("start_z_m, {} m, is not above the take-off point; z is up", *leg.start_z_m);
      own.require_room_for(leg.goal, needs, Envelope::Owner::kLeg);
      envelopes.back().require_room_for(leg.goal, needs, Envelope::Owner::kMission);
    });
    const Vec2& target_W = leg.goal.target_W;
    if (whole.duration_s)
      *whole.duration_s -= (target_W - departure.position_W.head<2>()).norm() / leg.goal.speed_m_s;
    const double z_m = leg.goal.target_height_m.value_or(departure.position_W.z() + departure.climb_m);
    departure = later_departure(first, {target_W.x(), target_W.y(), z_m});
  }
  check_battery(start, envelopes.front());
  return envelopes;
}

MissionResult fly_mission(Vehicle& vehicle, const std::vector<Leg>& legs, const MissionOptions& options) {
  const std::vector<Envelope> envelopes = check_mission(vehicle, legs, options);
  if (!vehicle.lockstep()) log_info("launching, to keep:" + describe(legs, envelopes));
  return Journey(vehicle, legs, options, envelopes.front().departure).fly();
}

std::string describe(const std::vector<Leg>& legs, const std::vector<Envelope>& envelopes) {
  std::string text;
  for (size_t i = 0; i < legs.size(); ++i)
    text += fmt::format("\n  {}: {}", legs[i].name, envelopes[i].describe());
  return text;
}

}  // namespace whimbrel

#pragma once

// Flies the avoid skill's pilot with no rendering and no model: boxes come from the world's geometry, spoilt
// as a detector would spoil them.

#include <map>

#include "whimbrel/lab/trial.h"
#include "whimbrel/skills/avoid/pilot.h"

namespace whimbrel::avoid {

struct Flaws {
  double edge_px = 0.7;
  double edge_share = 0.03;
  double missed = 0.12;
  double hard_share = 0;  // Of the objects, which are missed three times in four.
  double merged = 0;      // The chance that a box is drawn round its neighbour too.
  double false_per_frame = 0.3;
  double blind_within_m = 0.8;
};

class BoxSight {
 public:
  BoxSight(const Scene& scene, const Flaws& flaws, Random random)
      : scene_(scene), flaws_(flaws), random_(random) {
    for (size_t id = 0; id < scene.world().objects.size(); ++id) {
      const Object& object = scene.world().objects[id];
      if (object.kind != Kind::kBox) continue;
      const Eigen::AlignedBox3d own = bounds_of({.shape = object.shape});
      for (int i = 0; i < 27; ++i) {
        const Eigen::Vector3i steps(i % 3, i / 3 % 3, i / 9);
        const Vec3 point =
            own.min() + own.sizes().cwiseProduct(0.01 * Vec3::Ones() + 0.49 * steps.cast<double>());
        things_[static_cast<int>(id)].points_W.emplace_back(object.X_WO.cast<double>() * point);
      }
    }
  }

  std::vector<Detection> detect(const Pose& X_WC, const Pinhole& lens) {
    const Box frame{0, 0, static_cast<float>(lens.width), static_cast<float>(lens.height)};
    std::vector<Detection> found;
    for (auto& [id, thing] : things_) {
      const Box box = visible_part(id, thing, X_WC, lens).within(frame);
      // Misses come in runs, and errors linger.
      const bool hard = random_.fork("hard", id).chance(flaws_.hard_share);
      thing.missed = random_.chance(hard ? 0.75 : thing.missed ? 0.5 : flaws_.missed / 2);
      if (std::min(box.width(), box.height()) < 7 || thing.missed) continue;
      for (double& error : thing.errors) error = 0.7 * error + 0.7 * random_.normal();
      const auto off = [&](int side, float size_px) {
        return static_cast<float>(thing.errors[side] * (flaws_.edge_px + flaws_.edge_share * size_px));
      };
      const Box spoilt{box.left + off(0, box.width()), box.top + off(1, box.height()),
                       box.right + off(2, box.width()), box.bottom + off(3, box.height())};
      if (spoilt.within(frame).area() > 1)
        found.push_back({spoilt.within(frame), 0, static_cast<float>(random_.uniform(0.5, 0.95))});
    }
    for (size_t i = 1; i < found.size(); ++i) {
      Box& a = found[i - 1].box;
      const Box& b = found[i].box;
      const Box both{std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
                     std::max(a.bottom, b.bottom)};
      if (both.area() > 1.3F * (a.area() + b.area()) || !random_.chance(flaws_.merged)) continue;
      a = both;
      found.erase(found.begin() + static_cast<ptrdiff_t>(i));
    }
    if (random_.chance(flaws_.false_per_frame)) {
      const auto draw = [&](double low, double high) {
        return static_cast<float>(random_.uniform(low, high));
      };
      const float left = draw(0, lens.width - 10);
      const float top = draw(0, lens.height - 10);
      found.push_back(
          {Box{left, top, left + draw(10, 60), top + draw(10, 60)}.within(frame), 0, draw(0.3, 0.7)});
    }
    return found;
  }

 private:
  struct Thing {
    std::vector<Vec3> points_W;
    std::array<double, 4> errors{};
    bool missed = false;
  };

  Box visible_part(int id, const Thing& thing, const Pose& X_WC, const Pinhole& lens) const {
    const Pose X_CW = X_WC.inverse();
    if ((X_CW * thing.points_W[13]).x() < flaws_.blind_within_m) return {};
    Eigen::AlignedBox2f pixels;
    int visible = 0;
    for (const Vec3& point_W : thing.points_W) {
      const Vec3 p_C = X_CW * point_W;
      const auto hit = scene_.cast(X_WC.position, (point_W - X_WC.position).normalized(), p_C.norm());
      if (p_C.x() < 0.05 || (hit && hit->object != id)) continue;
      pixels.extend(lens.project(p_C).cast<float>());
      ++visible;
    }
    return visible < 8 ? Box{} : Box{pixels.min().x(), pixels.min().y(), pixels.max().x(), pixels.max().y()};
  }

  const Scene& scene_;
  Flaws flaws_;
  Random random_;
  std::map<int, Thing> things_;
};

// Each frame is one decision old, as the simulated camera's is.
class SightedPilot : public Skill {
 public:
  SightedPilot(const Scenario& scenario, const Body& truth, const Flaws& flaws, Options options)
      : goal_(scenario.goal),
        truth_(truth),
        options_(std::move(options)),
        sight_(*scenario.scene, flaws, scenario.random.fork("sight")) {}

  Needs needs() const override { return {.launch_height_m = options_.launch_height_m, .indoors = true}; }

  Decision decide(const Observation& observation) override {
    if (!pilot) pilot.emplace(observation, goal_, options_);
    Observation with_frame = observation;
    with_frame.frame = frame_;
    if (frame_) pilot->see(with_frame, sight_.detect(X_WC_, frame_->lens));
    frame_ = Frame{observation.time_s, {}, {256, 192, kPi / 2}, observation.estimate->X_WB};
    X_WC_ = truth_.state().X_WB;
    return pilot->steer(observation);
  }

  std::optional<Pilot> pilot;

 private:
  Goal goal_;
  const Body& truth_;
  Options options_;
  BoxSight sight_;
  std::optional<Frame> frame_;
  Pose X_WC_;
};

inline Trial fly_by_geometry(
    const Scenario& scenario, const Flaws& flaws = {}, const Options& options = {},
    const std::function<void(const Pilot&, const Body&, const Decision&)>& watch = {}) {
  SimVehicle vehicle(scenario.scene, scenario.start, scenario.sim, scenario.random);
  const auto skill = std::make_shared<SightedPilot>(scenario, vehicle.truth(), flaws, options);
  FlightOptions flight{.limits = {.duration_s = scenario.timeout_s}, .land_at_end = false};
  flight.should_stop = [&] { return vehicle.truth().collision().has_value(); };
  if (watch) {
    flight.on_decision = [&](const Observation&, const Decision& decision) {
      watch(*skill->pilot, vehicle.truth(), decision);
    };
  }
  return judge(scenario, vehicle.truth(), fly(vehicle, skill, scenario.goal, flight));
}

}  // namespace whimbrel::avoid

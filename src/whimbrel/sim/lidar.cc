#include "whimbrel/sim/lidar.h"

#include <algorithm>
#include <array>
#include <limits>

namespace whimbrel {
namespace {

constexpr int kPacket = 8;
constexpr float kBlack = 0.03F;  // A surface that reflects less returns nothing, however near.
constexpr float kWhite = 0.7F;
constexpr float kNoReturn = std::numeric_limits<float>::infinity();

float reflectance(const Mesh& mesh, const RTCHit8& hit, int lane) {
  const Material& material = mesh.material;
  if (material.glass) return 0;
  Colour colour = material.colour;
  if (material.albedo && !mesh.uvs.empty()) {
    const auto& corners = mesh.triangles[hit.primID[lane]];
    const float u = hit.u[lane];
    const float v = hit.v[lane];
    const Eigen::Vector2f uv =
        (1 - u - v) * mesh.uvs[corners[0]] + u * mesh.uvs[corners[1]] + v * mesh.uvs[corners[2]];
    const uint32_t texel = material.albedo->sample(uv.x(), uv.y(), 0);
    for (int channel = 0; channel < 3; ++channel) {
      const float srgb = static_cast<float>((texel >> (8 * channel)) & 255) / 255;
      colour[channel] *= srgb * srgb;  // Near enough to linear.
    }
  }
  return colour.maxCoeff();  // Most dyes are pale in the near infrared.
}

// The echo fades with the square of the distance, and with the cosine of incidence.
bool answers(const Scene& scene, const RTCRayHit8& packet, int lane, const LidarOptions& options) {
  const auto& [ray, hit] = packet;
  if (hit.geomID[lane] == RTC_INVALID_GEOMETRY_ID || ray.tfar[lane] < options.min_distance_m) return false;
  const Scene::Part& part = scene.visible_part(hit.instID[0][lane], hit.geomID[lane]);
  Eigen::Vector3f normal_W(hit.Ng_x[lane], hit.Ng_y[lane], hit.Ng_z[lane]);
  if (hit.instID[0][lane] != RTC_INVALID_GEOMETRY_ID) normal_W = part.normal_to_world * normal_W;
  const float cosine =
      std::abs(normal_W.normalized().dot(Eigen::Vector3f(ray.dir_x[lane], ray.dir_y[lane], ray.dir_z[lane])));
  const double share = ray.tfar[lane] / options.max_distance_m;
  return (reflectance(*part.mesh, hit, lane) - kBlack) * cosine > (kWhite - kBlack) * share * share;
}

void aim(RTCRayHit8& packet, int lane, const Vec3& origin_W, const Vec3& direction_W, double reach_m) {
  const Eigen::Vector3f origin = origin_W.cast<float>();
  const Eigen::Vector3f direction = direction_W.cast<float>();
  RTCRay8& ray = packet.ray;
  ray.org_x[lane] = origin.x();
  ray.org_y[lane] = origin.y();
  ray.org_z[lane] = origin.z();
  ray.dir_x[lane] = direction.x();
  ray.dir_y[lane] = direction.y();
  ray.dir_z[lane] = direction.z();
  ray.tfar[lane] = static_cast<float>(reach_m);
  ray.mask[lane] = ~0U;
  packet.hit.geomID[lane] = packet.hit.instID[0][lane] = RTC_INVALID_GEOMETRY_ID;
}

}  // namespace

void MountedLidar::follow(double time_s, const Pose& true_X_WB, const Pose& believed_X_WB) {
  moments_.push_back({time_s, true_X_WB, believed_X_WB});
  const double needed_from_s = time_s - options_.delay_s - 2 / options_.turns_per_s;
  while (moments_.size() > 2 && moments_[1].time_s < needed_from_s) moments_.pop_front();
}

const std::optional<Scan>& MountedLidar::newest(const Scene& scene) {
  if (moments_.empty()) return scan_;
  const auto turn =
      static_cast<int64_t>((moments_.back().time_s - options_.delay_s) * options_.turns_per_s + 1e-6);
  if (turn > turn_) scan_ = trace(scene, turn_ = turn);
  return scan_;
}

Pose MountedLidar::pose_at(double time_s, Pose Moment::* which) const {
  const auto after = std::ranges::upper_bound(moments_, time_s, {}, &Moment::time_s);
  if (after == moments_.begin()) return moments_.front().*which;
  const Moment& before = *std::prev(after);
  if (after == moments_.end()) return before.*which;
  return interpolate(before.*which, (*after).*which,
                     (time_s - before.time_s) / (after->time_s - before.time_s));
}

Scan MountedLidar::trace(const Scene& scene, int64_t turn) const {
  Random random = random_.fork("turn", turn);
  const double end_s = static_cast<double>(turn) / options_.turns_per_s;
  const double beam_s = 1 / (options_.turns_per_s * options_.beams);
  const double phase = random.uniform();  // The motor and the sampling are not in step.
  Scan scan{end_s, std::vector<Scan::Beam>(options_.beams), options_.max_distance_m,
            pose_at(end_s, &Moment::believed_X_WB)};
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  for (int first = 0; first < options_.beams; first += kPacket) {
    // A packet lasts two milliseconds, so its beams share a pose.
    const int count = std::min(kPacket, options_.beams - first);
    const Pose X_WB =
        pose_at(end_s - (options_.beams - first - 0.5 * (count + 1)) * beam_s, &Moment::true_X_WB);
    RTCRayHit8 packet{};
    alignas(32) std::array<int, kPacket> valid{};
    for (int lane = 0; lane < count; ++lane) {
      Scan::Beam& beam = scan.beams[first + lane];
      beam.angle_rad = static_cast<float>(2 * kPi * (first + lane + phase) / options_.beams);
      beam.age_s = static_cast<float>((options_.beams - 1 - first - lane) * beam_s);
      aim(packet, lane, X_WB.position, X_WB.rotation * beam.direction_B(), options_.max_distance_m);
      valid[lane] = -1;
    }
    rtcIntersect8(valid.data(), scene.visible(), &packet, &arguments);
    for (int lane = 0; lane < count; ++lane) {
      const double true_m = packet.ray.tfar[lane];
      scan.beams[first + lane].distance_m =
          !random.chance(options_.drop_share) && answers(scene, packet, lane, options_)
              ? static_cast<float>(random.normal(true_m, options_.noise_m + options_.noise_share * true_m))
              : kNoReturn;
    }
  }
  return scan;
}

}  // namespace whimbrel

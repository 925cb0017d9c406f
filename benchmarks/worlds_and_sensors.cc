// Milliseconds of one core's time to make each world, and for one reading of each sensor in it.
//
//     build/bin/worlds_and_sensors [--avx2] [KIND | FILE.sdf]...
//
// A kind of world is made from eight seeds, twice: `first` includes painting the textures that worlds share.
// Sensors look along eight level lines, 1.2 m above the ground near the world's middle.

#include <fmt/format.h>
#include <hwy/targets.h>
#include <sys/resource.h>
#include <tbb/global_control.h>

#include <ctime>
#include <opencv2/core/utility.hpp>

#include "whimbrel/lab/worlds.h"
#include "whimbrel/sim/camera.h"
#include "whimbrel/sim/depth_camera.h"
#include "whimbrel/sim/lidar.h"
#include "whimbrel/sim/sonar.h"

namespace whimbrel {
namespace {

constexpr int kPoses = 8;

class Means {
 public:
  template <class Work>
  void time(const std::string& name, const Work& work) {
    const std::clock_t start = std::clock();
    work();
    const double ms = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    auto row = std::ranges::find(rows_, name, &Row::name);
    if (row == rows_.end()) row = rows_.insert(row, {name});
    row->ms += (ms - row->ms) / ++row->count;
  }

  void print(const std::string& world) const {
    fmt::print("{:<10}", fs::path(world).stem().string());
    for (const Row& row : rows_) fmt::print(" {} {:<6.3g}", row.name, row.ms);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::println(" peak_MB {}", usage.ru_maxrss / 1024);
  }

 private:
  struct Row {
    std::string name;
    double ms = 0;
    int count = 0;
  };
  std::vector<Row> rows_;
};

Pose pose_in(const Scene& scene, int index) {
  const Vec2 spot = Vec2(3, 0) + 0.1 * index * direction_of(index);
  const auto ground = scene.cast({spot.x(), spot.y(), 1}, -Vec3::UnitZ(), 30);
  const auto top = ground ? ground : scene.top_at(spot);
  return {{spot.x(), spot.y(), 1.2 + (top ? top->point_W.z() : 0)},
          from_roll_pitch_yaw(0, 0, 2 * kPi * index / kPoses)};
}

void time_sensors(const Scene& scene, const Pose& X_WB, Means& means) {
  const Random random(0, "benchmark");
  const Light& light = scene.world().light;
  const CameraOptions flawed{
      .lens = {128, 96}, .noise = 3, .blur_px = 0.7, .shutter_s = 0.01, .vignette = 0.2};
  Rendering frame;
  means.time("flawed_128x96", [&] { render(scene, light, X_WB, flawed, random, {0, 0, 1}); });
  means.time("640x480", [&] { frame = render(scene, light, X_WB, {}); });
  means.time("depth_320x240", [&] { sense_depth(frame.depth_m, random); });
  MountedLidar lidar({}, random);
  for (const double time_s : {0.0, 0.15}) lidar.follow(time_s, X_WB, X_WB);
  means.time("lidar", [&] { lidar.newest(scene); });
  means.time("sonar", [&] { ping_forward(scene, X_WB, 0.01, random); });
}

void time_world(const std::string& name) {
  Means means;
  const int seeds = is_generated(name) ? 8 : 1;
  for (int seed = 0; seed < seeds; ++seed) {
    World world;
    std::optional<Scene> scene;
    const auto open = [&] { world = open_world(name, evaluation_stream(seed, 0)); };
    means.time("first", open);
    if (is_generated(name)) means.time("again", open);
    means.time("solid", [&] { scene.emplace(std::move(world)); });
    means.time("for_camera", [&] { scene->tree(); });
    means.time("for_lidar", [&] { scene->visible(); });
    for (int index = 0; index < kPoses; ++index) time_sensors(*scene, pose_in(*scene, index), means);
  }
  means.print(name);
}

}  // namespace
}  // namespace whimbrel

int main(int argc, char** argv) {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  cv::setNumThreads(0);
  std::vector<std::string> worlds(argv + 1, argv + argc);
  if (std::erase(worlds, "--avx2") > 0) hwy::DisableTargets(HWY_AVX2 - 1);
  if (worlds.empty()) {
    worlds = {"town",   "suburb",    "airfield", "island", "grassland", "forest", "home",
              "office", "warehouse", "yard",     "stairs", "storeys",   "journey"};
  }
  for (const std::string& world : worlds) whimbrel::time_world(world);
}

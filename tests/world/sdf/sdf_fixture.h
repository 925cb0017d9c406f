#pragma once

#include <gmock/gmock.h>

#include <string>

#include "support/files.h"
#include "whimbrel/world/sdf/load.h"

namespace whimbrel {

inline std::string link_of(const std::string& geometry, const std::string& extra = "") {
  return "<link name='l'><visual name='v'><geometry>" + geometry + "</geometry>" + extra + "</visual></link>";
}

inline std::string model_of(const std::string& geometry, const std::string& extra = "") {
  return "<model name='m'>" + link_of(geometry, extra) + "</model>";
}

inline const std::string kCube = "<box><size>1 1 1</size></box>";

inline testing::AssertionResult spans(const Eigen::AlignedBox3d& box, const Vec3& low, const Vec3& high,
                                      double tolerance_m = 1e-4) {
  if ((box.min() - low).norm() < tolerance_m && (box.max() - high).norm() < tolerance_m) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "from " << box.min().transpose() << " to " << box.max().transpose();
}

class Sdf : public testing::Test {
 protected:
  void SetUp() override { setenv("GZ_SIM_RESOURCE_PATH", (folder.path() / "path").c_str(), 1); }

  fs::path write_sdf(const std::string& name, const std::string& content) const {
    return folder.write(name, "<sdf version='1.11'>" + content + "</sdf>");
  }
  World load(const std::string& content) const {
    return load_sdf(write_sdf("worlds/a.sdf", "<world name='w'>" + content + "</world>"));
  }
  Eigen::AlignedBox3d bounds(const std::string& content) const {
    return bounds_of(load(content).objects.at(0));
  }
  std::string refusal(const std::string& content) const {
    return input_error_of([&] { load(content); });
  }

  TemporaryFolder folder;
};

}  // namespace whimbrel

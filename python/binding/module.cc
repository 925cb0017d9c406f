#include "binding.h"
#include "whimbrel/core/files.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel::binding {

cv::Mat mat_of(const Image& image) {
  if (image.size() == 0) throw InputError("the image is empty");
  return {static_cast<int>(image.shape(0)), static_cast<int>(image.shape(1)), CV_8UC3,
          const_cast<uint8_t*>(image.data())};
}

nb::object array_of(const cv::Mat& mat) {
  if (mat.empty()) return nb::none();
  auto* held = new cv::Mat(mat.isContinuous() ? mat : mat.clone());
  const nb::capsule owner(held, [](void* pointer) noexcept { delete static_cast<cv::Mat*>(pointer); });
  const std::array<size_t, 3> shape = {static_cast<size_t>(mat.rows), static_cast<size_t>(mat.cols),
                                       static_cast<size_t>(mat.channels())};
  const auto type = mat.depth() == CV_8U    ? nb::dtype<uint8_t>()
                    : mat.depth() == CV_32S ? nb::dtype<int32_t>()
                                            : nb::dtype<float>();
  return nb::ndarray<nb::numpy>(held->data, mat.channels() > 1 ? 3 : 2, shape.data(), owner, nullptr, type)
      .cast();
}

Vec3 vector_of(const Triple& triple) {
  Vec3 vector(triple.data());
  if (!vector.allFinite()) throw InputError("({}, {}, {}) is not finite", triple[0], triple[1], triple[2]);
  return vector;
}

Pose pose_of(const Triple& position_m, const Triple& angles_deg) {
  const Vec3 angles = vector_of(angles_deg) * radians(1);
  return {vector_of(position_m), from_roll_pitch_yaw(angles.x(), angles.y(), angles.z())};
}

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<JobError> job_error(module, "JobError", PyExc_RuntimeError);
  nb::set_leak_warnings(false);  // A node and its pilot hold each other until the program ends.
  module.attr("__version__") = WHIMBREL_VERSION;
  module.def("skill_names", skill_names);
  module.def("program", [] { return (program_folder() / "whimbrel").string(); });
  bind_worlds(module);
  bind_takeoff(module);
  bind_flights(module);
  bind_relay(module);
}

}  // namespace whimbrel::binding

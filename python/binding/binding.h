#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <opencv2/core/mat.hpp>
#include <span>

#include "whimbrel/core/error.h"
#include "whimbrel/core/frames.h"

namespace whimbrel::binding {

namespace nb = nanobind;
using namespace nb::literals;  // NOLINT(google-build-using-namespace)

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Triple = std::array<double, 3>;
using Quaternion = std::array<double, 4>;  // x, y, z, w, as in ROS and SciPy.

template <class Value>
using Array = nb::ndarray<Value, nb::c_contig, nb::device::cpu>;

using Image = nb::ndarray<const uint8_t, nb::shape<-1, -1, 3>, nb::c_contig, nb::device::cpu>;

template <class Value>
std::span<Value> span_of(const Array<Value>& array, size_t size, const char* name) {
  if (array.size() != size) throw InputError("{} must hold {} numbers, not {}", name, size, array.size());
  return {array.data(), array.size()};
}

// Both share the pixels instead of copying them.
cv::Mat mat_of(const Image& image);
nb::object array_of(const cv::Mat& mat);

// Throws InputError unless it is finite.
Vec3 vector_of(const Triple& triple);
inline Triple triple_of(const Vec3& vector) { return {vector.x(), vector.y(), vector.z()}; }

// From metres, and roll, pitch and yaw in degrees.
Pose pose_of(const Triple& position_m, const Triple& angles_deg);

void bind_worlds(nb::module_& module);
void bind_takeoff(nb::module_& module);
void bind_flights(nb::module_& module);
void bind_relay(nb::module_& module);

}  // namespace whimbrel::binding

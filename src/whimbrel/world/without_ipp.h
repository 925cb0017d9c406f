#pragma once

#include <opencv2/core/base.hpp>

namespace whimbrel {

// While it lives, this thread's OpenCV calls leave out Intel's IPP, which asks for the processor's identity
// each time. In a virtual machine that takes longer than the work on a small picture.
class WithoutIpp {
 public:
  WithoutIpp() { cv::ipp::setUseIPP(false); }
  WithoutIpp(const WithoutIpp&) = delete;
  WithoutIpp& operator=(const WithoutIpp&) = delete;
  ~WithoutIpp() { cv::ipp::setUseIPP(was_used_); }

 private:
  bool was_used_ = cv::ipp::useIPP();
};

}  // namespace whimbrel

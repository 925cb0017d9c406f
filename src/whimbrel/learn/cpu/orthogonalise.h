#pragma once

#include <span>

namespace whimbrel::cpu {

// Each iteration turns x into x (a + b G + c G^2), where G is its Gram matrix.
struct NewtonSchulz {
  static constexpr int kIterations = 5;
  static constexpr float kA = 3.4445F;
  static constexpr float kB = -4.7750F;
  static constexpr float kC = 2.0315F;
};

// Drives all of a row-major matrix's singular values near one, by Muon's Newton-Schulz iteration (Jordan et
// al., 2024), and multiplies it by `gain`.
void orthogonalise(std::span<float> matrix, int rows, float gain, bool in_bfloat16);

}  // namespace whimbrel::cpu

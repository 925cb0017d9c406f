#pragma once

#include <span>

namespace whimbrel::cpu {

// Drives all of a row-major matrix's singular values near one, by Muon's Newton-Schulz iteration (Jordan et
// al., 2024), and multiplies it by `gain`.
void orthogonalise(std::span<float> matrix, int rows, float gain, bool in_bfloat16);

}  // namespace whimbrel::cpu

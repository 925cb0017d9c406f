# shellcheck shell=bash
# Sourced by ./run for `sanitize` and `fuzz`. docs/testing.md describes both.

# use_sanitizer address|thread
use_sanitizer() {
  build="$root/build-$1"
  toolchain=(-DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_C_COMPILER=clang-22 -DWHIMBREL_TESTS=ON -DWHIMBREL_SANITIZE="$1")
}

sanitize() {
  [[ ${1:-} =~ ^(address|thread)$ ]] || { say "usage: ./run sanitize address|thread [PYTEST_ARGS]" && exit 2; }
  use_sanitizer "$1"
  build sanitized
  # Reports go to files, because a test may expect a program to fail, or kill it.
  local reports="$build/reports" status=0
  rm -rf "$reports" && mkdir "$reports"
  # The program turns OpenCV's threads off, but the C++ tests do not.
  export WHIMBREL_BUILD="$build" OMP_NUM_THREADS=1 \
    ASAN_OPTIONS="log_path='$reports/address':check_initialization_order=1:handle_abort=1" \
    UBSAN_OPTIONS="log_path='$reports/address':print_stacktrace=1" \
    LSAN_OPTIONS="suppressions='$root/cmake/leaks.supp':print_suppressions=0" \
    TSAN_OPTIONS="log_path='$reports/thread':suppressions='$root/cmake/threads.supp'"
  # The three tests that are named rely on the very worlds that GCC's build draws from their seeds.
  if (($# == 1)); then
    ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" \
      --exclude-regex 'StopsAmongLookAlikes|GoesRoundATrunk' || status=1
  fi
  python -m pytest --ignore tests/python --ignore tests/packages --ignore tests/test_docs.py \
    --deselect tests/flight/test_missions.py::test_the_shipped_journey "${@:2}" || status=1
  if grep -rs SUMMARY "$reports"; then status=1; fi
  return $status
}

# fuzz [TARGET|all] [SECONDS]
fuzz() {
  use_sanitizer address
  build fuzzer
  local target targets=${1:-all}
  [[ $targets == all ]] && targets=$("$build/bin/fuzzer")
  for target in $targets; do
    say "fuzzing $target"
    TMPDIR=/dev/shm UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 "$build/bin/fuzzer" \
      -max_total_time="${2:-60}" -max_len=2048 -timeout=10 -close_fd_mask=2 -verbosity=0 -print_funcs=0 \
      -print_final_stats=1 -artifact_prefix="$build/$target-" "$build/corpus/$target"
  done
}

#!/usr/bin/env bash
# Checks the given C++ files, or the whole tree. Run it through `./run lint`.
set -euo pipefail
listed() { git ls-files --cached --others --exclude-standard -- "$@"; }

if (($#)); then files=("$@"); else mapfile -t files < <(listed '*.cc' '*.h'); fi
clang-format --dry-run --Werror "${files[@]}"
ruff check --quiet .
ruff format --quiet --check .
mypy
printf '%s\n' "${files[@]}" | { grep '\.cc$' || true; } |
  xargs -r -n 1 -P "$(nproc)" clang-tidy -p build --quiet \
    --extra-arg="-isystem$CONDA_PREFIX/include" --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-fno-caret-diagnostics --extra-arg=-DHWY_COMPILE_ONLY_STATIC

# Added to the environment by `./run check` and `./run lint`.
channels: [conda-forge, nodefaults]
dependencies:
  - gtest=1.17
  - rapidcheck
  - clang-tools=22
  - clang-22
  - pytest=9
  - ruff=0.16
  - mypy=1.20

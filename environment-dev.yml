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
  - pytorch=2.10.0=cpu_generic*  # For the examples.
  - stable-baselines3=2.7
  - pip
  - pip:
      - pycocotools==2.0.11

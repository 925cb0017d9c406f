# Added to the environment for `--view`.
channels: [conda-forge, nodefaults]
dependencies:
  - pip
  - pip:
      - rerun-sdk==0.47.0

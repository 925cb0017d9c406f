# What building and running Whimbrel needs. Unpinned, the solver picks much older LibTorch and SDFormat.
name: whimbrel
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler=2.0
  - cmake=4
  - ninja
  - pkg-config
  - ccache
  - zlib
  - libtorch=2.10.0=cpu_generic*
  - onnxruntime-cpp=1.24.2=*cpu
  - onnx=1.21
  - libprotobuf=6.33.5
  - libopencv=4.13.0=headless*
  - embree=4.4
  - tbb-devel
  - libhwy=1.4
  - eigen=5.0
  - libsdformat=16
  - assimp=6.0
  - libgz-transport=15
  - libgz-msgs=12
  - asio=1.36
  - pugixml
  - inja=3.5
  - yaml-cpp=0.8
  - nlohmann_json=3.12
  - cli11=2
  - spdlog=1.17
  - fmt=12
  - indicators=2.3
  - python=3.12
  - nanobind=2
  - gymnasium=1.2
  - pip
  - pip:
      - pymavlink==2.4.50

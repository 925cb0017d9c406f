# What `./run onboard` needs: no training, simulation or Gazebo. Keep the pins equal to environment.yml's.
name: whimbrel-onboard
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler=2.0
  - cmake=4
  - ninja
  - pkg-config
  - ccache
  - onnxruntime-cpp=1.24.2=*cpu
  - libopencv=4.13.0=headless*
  - tbb-devel
  - eigen=5.0
  - asio=1.36
  - inja=3.5
  - yaml-cpp=0.8
  - nlohmann_json=3.12
  - cli11=2
  - spdlog=1.17
  - fmt=12
  - indicators=2.3
  - python=3.12
  - pip
  - pip:
      - pymavlink==2.4.50

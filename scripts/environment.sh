# shellcheck shell=bash
# Sourced by ./run: makes the conda-forge environment in the user's cache and puts it on PATH.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/whimbrel"
micromamba_release=2.9.0-0

say() { printf 'run: %s\n' "$*" >&2; }

fetch_micromamba() {
  local platform checksum
  case "$(uname -sm)" in
    "Linux x86_64") platform=linux-64 checksum=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    "Linux aarch64") platform=linux-aarch64 checksum=9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
    *) say "no micromamba is pinned for $(uname -sm); install micromamba, mamba or conda" && exit 1 ;;
  esac
  say "downloading micromamba $micromamba_release"
  curl --fail --silent --show-error --location --output "$1.part" \
    "https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-$platform" || exit 1
  if ! sha256sum --check --status <<<"$checksum  $1.part"; then
    rm "$1.part"
    say "the downloaded micromamba has the wrong checksum" && exit 1
  fi
  chmod +x "$1.part" && mv "$1.part" "$1"
}

find_installer() {
  local name
  for name in micromamba mamba conda; do type -P "$name" && return; done
  [[ -x $cache/micromamba ]] || fetch_micromamba "$cache/micromamba"
  echo "$cache/micromamba"
}

# Installers list their environments in the home folder, so they get one in the cache, with the user's settings.
installer_home() {
  local name
  mkdir -p "$cache/home"
  for name in .condarc .mambarc .netrc .config .pip; do
    if [[ -e $HOME/$name ]]; then ln -sfn "$HOME/$name" "$cache/home/$name"; fi
  done
  echo "$cache/home"
}

# install_once create|update FILE
install_once() {
  local stamp installer
  stamp="$prefix/.installed-$(sha256sum <"$2" | cut -c1-12)"
  [[ -e $stamp ]] && return
  mkdir -p "$cache"
  (
    flock 9
    [[ -e $stamp ]] && exit
    installer=$(find_installer)
    say "installing ${2##*/} into $prefix"
    # Without its stamp, the folder is what an interrupted installation left.
    [[ $1 == create ]] && rm -rf "$prefix"
    HOME=$(installer_home) MAMBA_ROOT_PREFIX="$cache/mamba" CONDA_PKGS_DIRS="$cache/mamba/pkgs" \
    MAMBA_ALWAYS_YES=true CONDA_ALWAYS_YES=true \
      "$installer" env "$1" --quiet --prefix "$prefix" --file "$2" >&2
    touch "$stamp"
  ) 9>"$cache/install.lock"
}

# use_environment FILE
use_environment() {
  prefix="$cache/env-$(sha256sum <"$1" | cut -c1-12)"
  install_once create "$1"
  export PATH="$prefix/bin:$PATH" CONDA_PREFIX="$prefix" PYTHONNOUSERSITE=1
  export CCACHE_DIR="$cache/ccache" CCACHE_BASEDIR="$root" CCACHE_NOHASHDIR=1
  # The host's own flags and libraries must not leak into the build.
  unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH PYTHONHOME
}

# use_cuda_environment FILE: the same packages, but for LibTorch. A cluster's login node has no driver to detect.
use_cuda_environment() {
  local derived
  derived="$cache/cuda-$(sha256sum <"$1" | cut -c1-12).yml"
  if [[ ! -e $derived ]]; then
    mkdir -p "$cache"
    sed 's/=cpu_generic\*/=cuda12*/' "$1" >"$derived.$$" && mv "$derived.$$" "$derived"
  fi
  CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9} use_environment "$derived"
}

# shellcheck shell=bash
# Sourced by every script: where things are, and the search paths that reach what `need` installed.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
deps=$(readlink -m "${KPROF_DEPS:-$root/.deps}")
build=$(readlink -m "${KPROF_BUILD:-$root/build}")
cuda_target=targets/$(uname -m | sed s/aarch64/sbsa/)-linux
export KPROF_DEPS=$deps KPROF_BUILD=$build

if [[ -z ${KPROF_CORPUS-} && -d $root/../shared/corpus ]]; then
  KPROF_CORPUS=$(readlink -f "$root/../shared/corpus")
  export KPROF_CORPUS
fi

if [[ :$PATH: != *:$deps/venv/bin:$deps/cuda/bin:* ]]; then
  export PATH=$deps/venv/bin:$deps/cuda/bin:$deps/tools/bin:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$deps/tools:$deps/cuxxfilt/$cuda_target
fi

# Paths under the checkout are hashed as relative ones, so build folders side by side share their objects.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root}

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

has_gpu() { [[ -e /dev/nvgpu || $(nvidia-smi -L 2>/dev/null) == GPU* ]]; }

# The newest CUDA that the driver supports, such as 12.8. Nothing if there is no driver.
driver_cuda() { nvidia-smi 2>/dev/null | grep -oPm1 'CUDA (UMD )?Version: \K[0-9]+\.[0-9]+' || true; }

# The release of the nvcc on the PATH, such as 13.0. Nothing if there is none.
toolkit_cuda() { nvcc --version 2>/dev/null | grep -oP 'release \K[0-9.]+' || true; }

need() {
  "$root/scripts/need" "$@"
  hash -r
}

# A driver for CUDA 12 cannot run a program that CUDA 13 built, so this puts a CUDA 12 toolkit on the PATH.
match_toolkit_to_driver() {
  [[ $(driver_cuda) == 12.* ]] || return 0
  export PATH=$deps/cuda12/bin:$PATH
  need cuda12
}

# A build folder keeps its first toolkit, and the simulator needs CUDA 13, so CUDA 12 gets a folder of its own.
use_cuda12_build_folder() {
  build=$build/cuda12
  export KPROF_BUILD=$build
}

#!/bin/sh
# Installs Cotakt, its `learning` extra and CPU torch into a folder, and compiles its kernels.
# Run it from the root of a clone.
#
#   deploy/install.sh /opt/cotakt         # EXTRAS='[ray]' adds Ray. An empty TORCH_INDEX uses pip's own index.
set -eu
prefix=$1
index=${TORCH_INDEX-https://download.pytorch.org/whl/cpu}

python3 -m venv "$prefix"
install="$prefix/bin/pip install --no-cache-dir --constraint constraints.txt"
$install --no-deps ${index:+--index-url "$index"} torch
extras=$(echo "${EXTRAS:-}" | tr -d "[]")
$install ".[learning${extras:+,$extras}]"
rm -rf "$prefix"/lib/python*/site-packages/torch/include "$prefix"/lib/python*/site-packages/torch/test

# For any processor of this architecture: kernels for the builder's own would be compiled again elsewhere.
NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR="$prefix/kernels" "$prefix/bin/python" -P -c \
    'from cotakt_scheduler.solving import warm_up; warm_up(risk=True)'
chmod -R a+rX "$prefix/kernels"
install -m 755 deploy/start.sh "$prefix/bin/start"

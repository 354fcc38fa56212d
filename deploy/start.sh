#!/bin/sh
# `cotakt`, with the kernels that install.sh compiled. Numba reads no cache that it cannot also write to.
set -eu
prefix=$(dirname "$0")/..
export NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR="${NUMBA_CACHE_DIR:-$(mktemp -d)}"
mkdir -p "$NUMBA_CACHE_DIR"
cp -R "$prefix/kernels/." "$NUMBA_CACHE_DIR"
exec "$prefix/bin/cotakt" "$@"

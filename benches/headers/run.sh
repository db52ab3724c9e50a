#!/bin/bash
# Prints the processor time to compile one program in plain SYCL and as migrated. Needs icpx.
set -eu
cd "$(dirname "$0")"
out=../../target/header-bench
rm -rf $out
cargo run -q -- migrate scale.cu -o $out
for _ in 1 2 3; do
  for source in plain.cpp $out/scale.cpp; do
    TIMEFORMAT="$(basename "$source"): %U s user, %S s system"
    time icpx -fsycl -std=c++20 -O2 -I $out -c "$source" -o $out/object.o
  done
done

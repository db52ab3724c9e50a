#!/bin/bash
# Prints the least processor time, of seven, to compile the README's example in plain SYCL and as
# migrated. Needs icpx.
set -eu
cd "$(dirname "$0")"
out=../../target/header-bench
rm -rf $out
cargo run -q -- migrate ../../fixtures/engine/scale -o $out
TIMEFORMAT="%U %S"
for _ in 1 2 3 4 5 6 7; do
  for source in plain.cpp $out/main.cpp; do
    echo -n "$(basename "$source") "
    { time icpx -fsycl -std=c++20 -O2 -I $out -c "$source" -o $out/object.o; } 2>&1
  done
done | awk '!($1 in least) || $2 + $3 < least[$1] { least[$1] = $2 + $3 }
  END { for (source in least) print source ": " least[source] " s" }'

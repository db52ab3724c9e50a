#!/bin/sh
# Prints the architectures, such as `sm_86 gfx1100`, of the NVIDIA and AMD GPUs that the compiler in
# the prefix $1 can run programs on. Written by cuport; yours to keep and change (MIT-0).
#
# Of NVIDIA's it takes the oldest, whose code runs on later ones too, and at most sm_90, the newest
# that the compiler knows. Of AMD's it takes the first that the compiler knows.
known=$(grep -hos 'gfx[0-9a-f]*' "$1"/include/sycl/ext/oneapi/experimental/device_architecture.* | xargs)
ONEAPI_DEVICE_SELECTOR='cuda:*;hip:*' "$1/bin/sycl-ls" 2>/dev/null | awk -v known=" $known " '
  /^\[cuda:gpu/ && match($0, /[0-9]+\.[0-9] \[/) {
    arch = substr($0, RSTART, RLENGTH - 2)
    sub(/\./, "", arch)
    if (!nvidia) nvidia = 90
    if (arch + 0 < nvidia) nvidia = arch + 0
  }
  /^\[hip:gpu/ && !amd && match($0, /gfx[0-9a-f]+/) {
    arch = substr($0, RSTART, RLENGTH)
    if (index(known, " " arch " ")) amd = arch
  }
  END {
    if (nvidia) print "sm_" nvidia
    if (amd) print amd
  }'

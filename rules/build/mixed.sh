#!/bin/sh
# mixed.sh C_COMPILER... -- CXX_COMPILER... -- ARGUMENTS...
#
# Runs one compile command that names both C and C++ files, as nvcc can. The C++ compiler would
# take the C files for C++, so they are compiled first. Written by cuport; yours to keep (MIT-0).
set -eu

quoted() { printf " '%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

cc='' cxx='' flags='' rest='' links=yes others=no output='' previous=''
while [ "$1" != -- ]; do cc=$cc$(quoted "$1"); shift; done; shift
while [ "$1" != -- ]; do cxx=$cxx$(quoted "$1"); shift; done; shift

for word; do
  case $previous:$word in
    -o:*) output=-o$(quoted "$word") ;;
    -I:* | -D:* | -U:* | -include:* | -isystem:* | -Xarch_host:*) flags=$flags$(quoted "$previous")$(quoted "$word") ;;
    *:-c) links=no ;;
    *:-I | *:-D | *:-U | *:-std=*++* | *:-Wl,* | *:-fapprox-func | *:-f*gpu-* | *:-f*hip-*) ;;
    *:-[IDUOWfgm]* | *:-std=* | *:-pthread | *:-w) flags=$flags$(quoted "$word") ;;
    *:-* | *.c) ;;
    *) others=yes ;;
  esac
  previous=$word
done

objects=$(mktemp -d)
trap 'rm -rf "$objects"' EXIT
count=0
for word; do
  case $links:$word in
    *:-*) rest=$rest$(quoted "$word") ;;
    no:*.c) eval "$cc $flags -c $(quoted "$word") $output" ;;
    yes:*.c)
      count=$((count + 1))
      eval "$cc $flags -c $(quoted "$word") -o $(quoted "$objects/$count.o")"
      rest=$rest$(quoted "$objects/$count.o")
      ;;
    *) rest=$rest$(quoted "$word") ;;
  esac
done
if [ $links = yes ] || [ $others = yes ]; then eval "$cxx $rest"; fi

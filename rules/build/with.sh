#!/usr/bin/env bash
# with-@target@ COMPILER ARGUMENTS...
#
# Runs a command of a C, C++ or Fortran compiler, of an MPI wrapper or of ld. A C++ source that
# includes the support headers goes to the compiler that ../@target@.mk names, and a link gets the
# device code of its inputs. Any other command runs as it is, and needs no such compiler.
# Written by cuport; yours to keep and change (MIT-0).
set -e
# shellcheck source=common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

take_compilers "$@"
# One variable may name the host's compiler in one configuration, and nvcc in another.
[[ ${#cxx[@]} == 0 || " ${args[*]} " != *" ${cxx[*]} "* ]] || exec "${args[@]}"
while [[ ${args[0]##*/} =~ ^(ccache|sccache|distcc)$ ]]; do args=("${args[@]:1}"); done
program=("${args[0]}") name=${args[0]##*/}
[[ $name != nvcc ]] || exec "$support/bin/nvcc" "${args[@]:1}"

words=() options=() search=() sources=() others=() binaries=() folders=() libraries=()
links=yes output='' previous=''
for word in "${args[@]:1}"; do
  if is_toolkit_file "$word"; then continue; fi
  if [[ $word == -[IL]* ]] && is_toolkit_folder "${word:2}"; then continue; fi
  words+=("$word")
  case $previous:$word in
    -o:*) output=$word ;;
    -L:*) folders+=("$word") ;;
    -[IDU]:* | -include:* | -isystem:* | -iquote:* | -idirafter:* | -x:*)
      search+=("$previous" "$word") options+=("$previous" "$word")
      ;;
    -M[FTQ]:* | -Xlinker:*) options+=("$previous" "$word") ;;
    *:-[oLIDUx] | *:-include | *:-isystem | *:-iquote | *:-idirafter | *:-M[FTQ] | *:-Xlinker) ;;
    *:-[cES] | *:-M | *:-MM | *:-fsyntax-only) links='' options+=("$word") ;;
    *:-L*) folders+=("${word#-L}") ;;
    *:-l*) libraries+=("${word#-l}") ;;
    *:-[IDU]* | *:-std=* | *:-fopenmp) search+=("$word") options+=("$word") ;;
    *:-*) options+=("$word") ;;
    *.o | *.a) binaries+=("$word") ;;
    *.c) others+=("$word") ;;
    *) if is_cxx_source "$word"; then sources+=("$word"); fi ;;
  esac
  previous=$word
done

# Whether the source, with the macros of this command, includes a support header.
is_migrated() {
  [[ $1 == *.[cC][uU] ]] ||
    "${program[@]}" "${search[@]}" -M -MG "$1" 2>/dev/null | grep -qE '(^|[ /])(cuport/[a-z_/]+|sycl/sycl)\.h(pp)?\b'
}

# compile_migrated SOURCE ARGUMENTS...
compile_migrated() (
  local word kept=() source=$1
  shift
  [[ $name != mpi* ]] || through_mpi "${program[0]}"
  for word in "${options[@]}"; do
    [[ $word == -std=*++* ]] && is_old_standard "$word" || kept+=("$word")
  done
  [[ $source != *.[cC][uU] ]] || kept+=(-x @language@)
  "${cxx[@]}" "${kept[@]}" "$source" "$@"
)

# Puts an object, or nothing, in the place of a source.
replace_source() {
  local word rest=()
  for word in "${words[@]}"; do
    if [[ $word != "$1" ]]; then rest+=("$word"); else rest+=(${2:+"$2"}); fi
  done
  words=("${rest[@]}")
}

count=0
for source in "${sources[@]}"; do
  if ! is_migrated "$source"; then
    others+=("$source")
    continue
  fi
  find_compilers
  count=$((count + 1))
  if [ -n "$links" ]; then
    make_scratch
    compile_migrated "$source" -c -o "$scratch/$count.o"
    binaries+=("$scratch/$count.o")
    replace_source "$source" "$scratch/$count.o"
  else
    compile_migrated "$source" ${output:+-o "$output"}
    replace_source "$source"
  fi
done
[[ -n $links || $count == 0 || ${#others[@]} != 0 ]] || exit 0
# C files may include the support headers' C part.
[ ${#others[@]} = 0 ] || words+=(-idirafter "${support%/*}")

has_device_code() {
  local signs='__CLANG_OFFLOAD_BUNDLE|\.llvm\.offloading|hipSYCL SSCP'
  [ $target != hip ] || signs+='|hip(Malloc|Free|Memcpy|[GS]etDevice)'
  [ -f "$1" ] && grep -qE "$signs" "$1"
}

for library in "${libraries[@]}"; do
  for folder in "${folders[@]}"; do
    [ ! -e "$folder/lib$library.so" ] || break
    [ ! -e "$folder/lib$library.a" ] || { binaries+=("$folder/lib$library.a") && break; }
  done
done

# The compiler links the device code of objects, but not of archives.
objects=() seen=$'\n'
for binary in ${links:+"${binaries[@]}"}; do
  has_device_code "$binary" || continue
  binary=$(cd "$(dirname "$binary")" && pwd -P)/${binary##*/}
  [[ $seen != *$'\n'$binary$'\n'* ]] || continue
  seen+=$binary$'\n'
  make_scratch
  if [[ $binary != *.a ]]; then
    objects+=("$binary")
    continue
  fi
  while read -r number member; do
    count=$((count + 1))
    (cd "$scratch" && ar xN "$number" "$binary" "$member" && mv -- "$member" "member-$count.o")
    if has_device_code "$scratch/member-$count.o"; then objects+=("$scratch/member-$count.o"); fi
  done < <(ar t "$binary" | awk '{ print ++seen[$0], $0 }')
done

if ((${#objects[@]})); then
  find_compilers
  runtime=() device=() prefix=/usr
  for word in "${cxx[@]}"; do
    case $word in
      -Wl,-rpath,*) prefix=${word#-Wl,-rpath,} prefix=${prefix%/lib} ;;
      -[lL]*) runtime+=("$word") ;;
      -Wl,*) ;;
      *) device+=("$word") ;;
    esac
  done
  runtime+=("-L$prefix/lib")
  if [ $target = hip ]; then
    runtime+=(-lamdhip64)
  elif is_acpp; then
    runtime+=(-lacpp-rt -rdynamic)
  else
    "${device[@]}" -fsycl-link -fPIC "${objects[@]}" -o "$scratch/device.o"
    runtime=("$scratch/device.o" "${runtime[@]}" -lsycl -lm)
    # icpx's objects call its own libraries.
    for library in sycl-devicelib-host svml irng imf irc; do
      [ ! -e "$prefix/lib/lib$library.a" ] || runtime+=("$prefix/lib/lib$library.a")
    done
  fi
  runtime+=(-lstdc++ -lm -ldl)
  if [[ $name == ld* ]]; then runtime+=(-rpath "$prefix/lib"); else runtime+=("-Wl,-rpath,$prefix/lib"); fi
  # icpx does not compile position-independent code unless it is asked to.
  [[ $name == ld* || " ${words[*]} " =~ \ -(shared|pie)\  ]] || runtime+=(-no-pie)
  words+=("${runtime[@]}")
fi
"${program[@]}" "${words[@]}"

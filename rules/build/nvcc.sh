#!/usr/bin/env bash
# Takes nvcc's command line, and builds the migrated sources with the compiler that ../@target@.mk
# names. Options that nvcc does not have are handed on. With CUPORT_SHOW=1 it prints its commands
# and runs none. Written by cuport; yours to keep and change (MIT-0).
set -e
# shellcheck source=common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

fast_math=(@fast-math@)
fast_math_sets=(@fast-math-sets@)

# Sets what the option NAME or NAME=VALUE takes, its role, its scope and its replacement.
describe() {
  takes='' role='' scope=compile to=''
  case $1 in
    # @options@
    *) return 1 ;;
  esac
}

is_host_only() {
  case $1 in
    @host-only@) ;;
    *) false ;;
  esac
}

# Sets parts to the items of a comma list. Double quotes hold an item together, and stay.
split_list() {
  local rest=$1 item='' quoted=''
  parts=()
  while [[ $rest =~ ^([^\\\",]*)(\\.|\"|,)(.*)$ ]]; do
    item+=${BASH_REMATCH[1]} rest=${BASH_REMATCH[3]}
    case $quoted${BASH_REMATCH[2]} in
      ,) parts+=("$item") item='' ;;
      \") item+=\" quoted=+ ;;
      +\") item+=\" quoted='' ;;
      *) item+=${BASH_REMATCH[2]: -1} ;;
    esac
  done
  parts+=("$item$rest")
}

# Sets parts to the words of a text as a shell would cut it, but expands nothing.
split_words() {
  local word words
  parts=()
  [[ $1 == *[![:space:]]* ]] || return 0
  words=$(xargs printf '%s\n' <<<"$1")
  while IFS= read -r word; do parts+=("$word"); done <<<"$words"
}

host=() compile=() device=() inputs=() link=() run_arguments=() floats=' ' phase=()
job=link module='' language='' output='' folder='' fast='' runs='' mpi='' overridden='' files=0

for_host() {
  case $1 in
    -Ofast) host+=(-O3 -Xarch_host -ffast-math) ;;
    -std=*++*) is_old_standard "$1" || device+=("$1") ;;
    -Wl,*) link+=("$1") ;;
    *) if is_host_only "$1"; then host+=(-Xarch_host "$1"); else host+=("$1"); fi ;;
  esac
}

# Sets parts to the replacement for one value.
replacement() {
  local word
  parts=()
  for word in $to; do
    [[ $word != *'$1' ]] || word=${word%'$1'}$1
    parts+=("$word")
  done
}

# Acts on one value of the option that has just been described.
apply() {
  local name=$1 value=$2 word
  replacement "$value"
  case $role in
    compile) job=compile phase=("${parts[@]}") ;;
    module) module=${parts[0]} ;;
    device-link | archive | version) job=$role ;;
    run) runs=yes ;;
    run-arguments) run_arguments+=("$value") ;;
    output) output=$value ;;
    output-folder) folder=$value/ ;;
    language) language=${parts[1]} ;;
    standard) is_old_standard "$value" || device+=("-std=$value") ;;
    fast-math) fast=yes ;;
    float) floats=" $name=$value$floats" ;;
    host-compiler) [[ ${value##*/} != mpi* ]] || mpi=$value ;;
    host)
      split_words "${parts[0]}"
      for word in "${parts[@]}"; do for_host "$word"; done
      ;;
    linker)
      split_words "$value"
      for word in "${parts[@]}"; do link+=("-Wl,$word"); done
      ;;
    assembler) assembler+=" $value" ;;
    options-file)
      ((++files < 100)) || fail "option files name each other without end"
      [ -r "$value" ] || fail "cannot read $value"
      split_words "$(tr -d '\r' <"$value")"
      read_options "${parts[@]}"
      ;;
    error) fail "-$name has no counterpart" ;;
    *)
      if [[ $role == folder ]] && is_toolkit_folder "$value"; then return; fi
      if [[ $role == library ]] && is_toolkit_library "$value"; then return; fi
      case $scope in
        compile) compile+=("${parts[@]}") ;;
        device) device+=("${parts[@]}") ;;
        link) link+=("${parts[@]}") ;;
      esac
      ;;
  esac
}

read_options() {
  local word name value item takes role scope to
  while (($#)); do
    # CMake's mark of options that belong together.
    word=${1#SHELL:}
    shift
    name=${word#-} name=${name#-} value=''
    case $word in
      '') continue ;;
      -Xarch_*) device+=("$word" "$1") && shift && continue ;;
      -Xclang | -Xpreprocessor | -Xassembler | -idirafter | -iquote | -imacros | -MQ)
        compile+=("$word" "$1") && shift && continue
        ;;
      -Werror) [[ ${1-} =~ ^[a-z][a-z,-]*$ ]] || { compile+=("$word") && continue; } ;;
      -?*) ;;
      *) is_toolkit_file "$word" || inputs+=("$word") && continue ;;
    esac
    if describe "${name%%=*}"; then
      if [[ $name == *=* ]]; then
        value=${name#*=}
      elif [ -n "$takes" ]; then
        (($#)) || fail "$word needs a value"
        value=$1
        shift
      fi
      name=${name%%=*}
    elif [[ $word =~ ^-[DUILlO]|^-[mt][0-9] ]] && describe "${name:0:1}"; then
      value=${name:1} name=${name:0:1}
    elif [[ $word == -Wl,* ]]; then
      link+=("$word") && continue
    else
      compile+=("$word") && continue
    fi
    parts=("$value")
    [[ $takes != list ]] || split_list "$value"
    for item in "${parts[@]}"; do
      describe "$name=$item" || describe "$name"
      apply "$name" "$item"
    done
  done
}

# A setting that the command names wins over fast math, which then no longer holds as a whole.
add_floats() {
  local setting last name settings=() takes role scope to
  [[ ! $assembler =~ -fmad[=\ ]+false ]] || floats=" fmad=false$floats"
  for setting in "${fast_math_sets[@]}"; do
    [ -z "$fast" ] || floats+="$setting "
    last=${floats#* "${setting%=*}"=}
    [[ ${last%% *} == "${setting#*=}" ]] || overridden=yes
  done
  if [[ -n $fast && -z $overridden ]]; then
    device+=("${fast_math[@]}") settings=(fmad)
  else
    settings=("${fast_math_sets[@]%=*}" fmad)
  fi
  for name in "${settings[@]}"; do
    last=${floats#* "$name"=}
    if [[ $floats == *" $name="* ]] && describe "$name=${last%% *}"; then
      replacement ''
      device+=("${parts[@]}")
    fi
  done
}

run() {
  if [ -n "${CUPORT_SHOW-}" ]; then printf '%s\n' "$*"; else "$@"; fi
}

is_c_source() { [[ $language == c || (-z $language && $1 == *.c) ]]; }

is_source() {
  [[ $1 == *.c ]] || is_cxx_source "$1" || [[ -n $language && ! $1 =~ \.(o|a|so|obj)$ ]]
}

# compile_one SOURCE ARGUMENTS...
compile_one() {
  local source=$1 as=()
  shift
  if is_c_source "$source"; then
    run "${cc[@]}" "${host[@]}" "${compile[@]}" "$@" -x c "$source"
  else
    [[ -z $language && $source != *.[cC][uU] ]] || as=(-x "${language:-@language@}")
    run "${cxx[@]}" "${host[@]}" "${compile[@]}" "${device[@]}" "$@" \
      "${as[@]}" "$source"
  fi
}

# Replaces the sources among the inputs by objects.
compile_sources() {
  local at
  make_scratch
  for at in "${!inputs[@]}"; do
    if is_source "${inputs[at]}"; then
      compile_one "${inputs[at]}" -c -o "$scratch/$at.o"
      inputs[at]=$scratch/$at.o
    fi
  done
}

# make_module SOURCE FILE writes a shared library as text, which cuport/module.hpp loads.
make_module() {
  ! is_acpp || fail "AdaptiveCpp cannot build modules"
  make_scratch
  compile_one "$1" -DCUPORT_BUILDS_MODULE -fPIC -fvisibility=default -c -o "$scratch/module.o"
  run "${cxx[@]}" "${host[@]}" "${device[@]}" -shared -o "$scratch/module" "$scratch/module.o" \
    "${link[@]}" -Wl,-Bsymbolic '-Wl,--export-dynamic-symbol=*6cuport*'
  [ -n "${CUPORT_SHOW-}" ] || { echo 'cuport module 1' && base64 "$scratch/module" && echo .; } >"$2"
}

assembler=''
# `--cuport-flags COMPILER OPTIONS...` prints the compiler's flags, one in a line.
if [ "${1-}" = --cuport-flags ]; then
  export CUPORT_CXX=$2
  job=flags
  shift 2
fi
take_compilers "$@"
split_words "${NVCC_PREPEND_FLAGS-}"
read_options "${parts[@]}" "${args[@]}"
split_words "${NVCC_APPEND_FLAGS-}"
read_options "${parts[@]}"
if [ $job = version ]; then
  echo "cuport's driver for nvcc's command line"
  echo "Cuda compilation tools, release 13.0, V13.0.0"
  exit
fi
# A question for the host compiler gets the answer that it got under nvcc.
if [[ " ${host[*]} " =~ \ (--version|-dump(full)?version|-dumpmachine)\  ]]; then
  exec "${NVCC_CCBIN:-c++}" "${host[@]}"
fi
find_compilers
# AdaptiveCpp has no such options for kernels alone, and rounds exactly.
if is_acpp; then fast='' floats=${floats//prec-/}; fi
add_floats
[[ -n $mpi || ${NVCC_CCBIN##*/} != mpi* ]] || mpi=$NVCC_CCBIN
[ -z "$mpi" ] || through_mpi "$mpi"

[[ -z $module || $job == flags ]] || job=module
case $job in
  module)
    ((${#inputs[@]})) || fail "no input files"
    for source in "${inputs[@]}"; do
      is_source "$source" || fail "$source cannot be part of a module: only sources can"
      stem=${source##*/} stem=${stem%.*}
      make_module "$source" "${output:-$folder${stem%.[cC][uU]}.$module}"
    done
    ;;
  flags)
    while [[ ${cxx[0]} != -* ]]; do cxx=("${cxx[@]:1}"); done
    printf '%s\n' "${cxx[@]}" "${host[@]}" "${compile[@]}" "${device[@]}"
    ;;
  compile)
    ((${#inputs[@]})) || fail "no input files"
    for source in "${inputs[@]}"; do
      is_source "$source" || continue
      # x.cu.cpp is what x.cu became beside an x.cpp, and its object keeps its name.
      stem=${source##*/} stem=${stem%.*} object=$output
      [[ -n $object || ${phase[0]} != -c ]] || object=$folder${stem%.[cC][uU]}.o
      compile_one "$source" "${phase[@]}" ${object:+-o "$object"}
    done
    ;;
  # The program's link takes in the device code of all objects.
  device-link) run "${cc[@]}" -c -x c /dev/null -o "${output:-${folder}a_dlink.o}" ;;
  archive)
    compile_sources
    run "${AR:-ar}" rcs "${output:-${folder}a.a}" "${inputs[@]}"
    ;;
  link)
    compile_sources
    output=${output:-${folder}a.out}
    # As under nvcc, the order of objects and libraries does not matter, and with --run only the
    # program writes to standard output.
    said=${runs:+2}
    run "${cxx[@]}" "${host[@]}" "${compile[@]}" "${device[@]}" -o "$output" \
      -Wl,--start-group "${inputs[@]}" "${link[@]}" -Wl,--end-group >&"${said:-1}"
    [[ $output == */* ]] || output=./$output
    [ -z "$runs" ] || run "$output" "${run_arguments[@]}"
    ;;
esac

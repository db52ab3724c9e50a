# shellcheck shell=bash
# What `nvcc` and `with-@target@` in this folder share. Written by cuport; yours to keep (MIT-0).

support=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=@target@
# hipcc would call nvcc wherever it finds one.
[ $target != hip ] || export HIP_PLATFORM=${HIP_PLATFORM:-amd}
toolkit_libraries=" @libraries@ "
cxx=() cc=() args=() parts=() scratch=''
trap '[ -z "$scratch" ] || rm -rf "$scratch"' EXIT

fail() {
  printf '%s: %s\n' "$0" "$1" >&2
  exit 1
}

make_scratch() { [ -n "$scratch" ] || scratch=$(mktemp -d); }

# Moves `--cxx WORDS... --` to cxx, `--cc WORDS... --` to cc, and all other words to args.
take_compilers() {
  local word list=args
  for word; do
    # A second one belongs to the command that is run.
    [[ $word != --cxx || ${#cxx[@]} == 0 ]] || list=rest
    case $list:$word in
      args:--cxx | args:--cc) list=${word#--} ;;
      cxx:-- | cc:--) list=args ;;
      cxx:*) cxx+=("$word") ;;
      cc:*) cc+=("$word") ;;
      *) args+=("$word") ;;
    esac
  done
}

# Unless the caller named the compilers, they are those of @target@.mk, and follow its variables.
find_compilers() {
  [ ${#cxx[@]} = 0 ] || return 0
  local words word rest=("${args[@]}") all=()
  # shellcheck disable=SC2016
  local rule='cuport-words: ; @printf "%s\n" --cxx $(@PREFIX@_CXX) -- --cc $(@PREFIX@_CC) --'
  words=$(cd "$support" && MAKEFLAGS='' make -s --no-print-directory -f @target@.mk --eval "$rule" \
    @PREFIX@_LIBRARIES='@used@' @PREFIX@_INCLUDE= cuport_built= cuport-words) || fail "cannot read @target@.mk"
  while IFS= read -r word; do all+=("$word"); done <<<"$words"
  take_compilers "${all[@]}"
  args=("${rest[@]}")
  cxx+=(-idirafter "${support%/*}") cc+=(-idirafter "${support%/*}")
}

is_acpp() { [[ " ${cxx[*]} " == *" --acpp-targets="* ]]; }

# An MPI wrapper stays, and is told to call the new compiler.
through_mpi() {
  local at=0 wrapper=$1
  while [[ ${cxx[at + 1]:--} != -* ]]; do at=$((at + 1)); done
  export {OMPI,MPICH,I_MPI}_{CC,CXX}="${cxx[at]}"
  cxx=("$wrapper" "${cxx[@]:at+1}")
  at=0
  while [[ ${cc[at + 1]:--} != -* ]]; do at=$((at + 1)); done
  cc=("$wrapper" "${cc[@]:at+1}")
}

is_toolkit_library() {
  local name=${1%_nocallback}
  [[ $toolkit_libraries == *" ${name%_static} "* ]]
}

# As `-lcudart` or `/usr/local/cuda/lib64/libcudart.so`.
is_toolkit_file() {
  local name=${1##*/lib}
  case $1 in
    -l*) is_toolkit_library "${1#-l}" ;;
    /*/lib*.so | /*/lib*.a) is_toolkit_library "${name%.*}" ;;
    *) false ;;
  esac
}

is_toolkit_folder() {
  local pattern='/cuda(-?toolkit)?(-?[0-9.]+)?(/targets/[^/]+)?/(include|lib|lib64)(/stubs|/cccl)?/*$'
  [[ $1 == /* && $1 != "${support%/*}"/* && $1 =~ $pattern ]]
}

is_cxx_source() {
  case $1 in
    -*) false ;;
    *.[cC][uU] | *.cpp | *.cc | *.cxx | *.c++ | *.C | *.hip) ;;
    *) false ;;
  esac
}

# Whether an option such as -std=c++14 names a C++ in which migrated code does not compile.
is_old_standard() {
  case ${1##*++} in
    98 | 0x | 1y) ;;
    1z) ((17 < @standard@)) ;;
    [0-9][0-9]) ((10#${1##*++} < @standard@)) ;;
    *) false ;;
  esac
}

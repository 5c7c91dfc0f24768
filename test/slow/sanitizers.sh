#!/bin/bash
# sanitizers.sh FOLDER [PART...]: builds the tree in FOLDER with the sanitizers, for the Open MPI on PATH, and runs
# these parts or all. Needs root, and ./autogen.sh to have run.
#   address        the unit tests, and the tool in the lab's scenarios for it, under AddressSanitizer and UBSan
#   address_jobs   the plugin inside real jobs, under the same two
#   thread_jobs    the plugin inside real jobs, under ThreadSanitizer
set -eu
top=$(realpath "$(dirname "$0")/../..")
folder=$(realpath -m "${1:?usage: sanitizers.sh FOLDER [PART...]}")

with_address='-O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

# build NAME FLAGS
build() {
    mkdir -p "$folder/$1"
    cd "$folder/$1"
    [ -f Makefile ] || "$top/configure" -q --prefix="$PWD/prefix" CFLAGS="$2" CXXFLAGS="$2" >/dev/null
    make -s -j"$(nproc)" install >make.log
    PATH=$PWD/prefix/bin:$PATH
}

# Status 1 and 2 are the tool's own.
tool() {
    ompi_doctor "$@" >/dev/null 2>tool.log || [ $? -le 2 ] || { cat tool.log && exit 1; }
}

address() {
    build address "$with_address"
    export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
    make -s -j"$(nproc)" check | grep -E '^# (PASS|FAIL)'
    [ "${PIPESTATUS[0]}" = 0 ]
    mkdir -p saved
    for case in "$top"/test/cases/*.json; do
        jq '{schema: 1, facts}' "$case" >"saved/${case##*/}"
    done
    local reports=(saved/*.json)
    for report in "${reports[@]}"; do tool diff "${reports[0]}" "$report"; done
    tool report saved
    tool report Makefile
    tool env
    tool explain
    tool explain cause-unknown
    tool run -- false

    # A plugin with AddressSanitizer loads only into programs that have it, so the tool gets a plain one.
    local tool=$PWD/prefix/bin/ompi_doctor
    build plain -O0
    install "$tool" prefix/bin
    rm -f sanitizer.*
    # The probe job is the tool too, and Open MPI leaks in it.
    ASAN_OPTIONS=detect_leaks=0:log_path=$PWD/sanitizer UBSAN_OPTIONS=log_path=$PWD/sanitizer "$top/test/lab/run.sh" tool/
    [ -z "$(compgen -G 'sanitizer.*')" ] || { cat sanitizer.* && exit 1; }
    echo "address: clean"
}

address_jobs() {
    build address "$with_address"
    "$top/test/slow/sanitized-jobs.sh" address
}

thread_jobs() {
    build thread '-O0 -g1 -fsanitize=thread'
    "$top/test/slow/sanitized-jobs.sh" thread
}

shift
[ $# -gt 0 ] || set -- address address_jobs thread_jobs
for part; do ("$part"); done

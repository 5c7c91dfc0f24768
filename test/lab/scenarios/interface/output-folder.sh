#!/bin/bash
# pml_doctor_output_dir in a settings file is read as its author meant it, or refused in one line.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
export PROJECT=$W/project
# saves_in FOLDER VALUE
saves_in() {
    user_file "pml_doctor_enable = 1\npml_doctor_output_dir = $2\n"
    attempt mpirun -np 1 "${APP[@]}"
    expect_status 0
    [ -z "$1" ] || compgen -G "$1/*.json" >/dev/null || die "'$2' gave no report in $1"
}
saves_in "$HOME/a" '$HOME/a'
saves_in "$HOME/b" '"~/b"'
saves_in project/root '${PROJECT}/%u\r'
saves_in c 'c # for the help desk'
saves_in 'd e' "'d e'"

saves_in '' '$NO_SUCH_NAME/reports'
expect_lines 1 'Open MPI doctor'
expect_output 'is ignored, since $NO_SUCH_NAME is not set'
[ "$(find . -name '*.json' | wc -l)" = 5 ] || die "other reports: $(find . -name '*.json')"

#!/bin/bash
# What `env` sets takes no component away: not those of a folder that the user names later, and not Open MPI's own
# where the doctor's folder is missing, as in a container.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean
ours=$OMPI_MCA_opal_mca_base_component_path
extra_component btl mine '-DIN_INIT=printf("APP has my component\n")'
OMPI_MCA_opal_mca_base_component_path=$ours
in_each_rank "export OMPI_MCA_mca_base_component_path=$W/components:SYSTEM_DEFAULT"
launch -np 1 --mca btl self,mine "${APP[@]}"
expect_healthy
expect_output 'APP has my component'
compgen -G 'reports/*.json' >/dev/null || die "the doctor did not run"

: >per-rank
mount -t tmpfs tmpfs "$(dirname "$(dirname "$(loader_file)")")"
launch -np 2 "${APP[@]}"
expect_healthy
expect_lines 2 'APP ok'
[ ! -d reports ] || die "the doctor's folder was not hidden"

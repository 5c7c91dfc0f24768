#!/bin/bash
# An install that was moved to a path with a blank reaches another host, and its variables alone print nothing.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

hosts 2
job=(mpirun --oversubscribe --bind-to none "${HOSTS[@]}" -np 2 --mca pml ob1 --mca btl 'self,tcp' "${APP[@]}")
prefix=$(dirname "$(command -v ompi_doctor)")/..
install -D -t 'my tools/bin' "$prefix/bin/ompi_doctor"
mkdir 'my tools/lib'
cp -a "$prefix/lib/ompi-doctor" 'my tools/lib'
unset OMPI_MCA_opal_mca_base_component_path PRTE_PKGLIBDIR
attempt "${job[@]}"
expect_status 0
steady_lines out >stock

eval "$('my tools/bin/ompi_doctor' env)"
with_doctor "${job[@]}"
expect_status 0
steady_lines out | diff stock - || die "the job prints something else"
[ "$(jq -rs 'map(.facts.host.name) | unique | join(" ")' reports/*.json)" = 'node1 node2' ] ||
    die "a host did not load the plugin"

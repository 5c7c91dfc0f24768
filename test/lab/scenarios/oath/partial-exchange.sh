#!/bin/bash
# Direct modex, and ranks that lack the doctor, cause no stall and no alarm.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../../oath.sh"

lean_with_tcp
hosts 2 2
in_each_rank 'export OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0'
launch -np 4 "${APP[@]}"
expect_healthy
grep -q 'fetched only on demand' reports/*.json || die "the other hosts pass for checked"

for lacking in 0 '[123]'; do
    uninstall_in "$lacking"
    run_job "${HOSTS[@]}" -np 4 "${APP[@]}"
    expect_status 0
    expect_silence
    expect_lines 4 'APP ok'
done

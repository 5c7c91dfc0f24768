#!/bin/bash
# For sanitizers.sh: the timer fires while MPI_Init goes on, and looks at connections while the job ends.
# shellcheck source=test/lab/oath.sh
. "$(dirname "$0")/../lab/oath.sh"

nm --dynamic "$(plugin_file)" | grep -q __tsan_ || die "the plugin was built without ThreadSanitizer"
lean_with_tcp
app=$(program app.c -fsanitize=thread)
# Open MPI is not instrumented, so its own locking cannot be seen. The sanitizer needs a fixed address layout.
export TSAN_OPTIONS='ignore_noninstrumented_modules=1 report_signal_unsafe=0 report_thread_leaks=0'
export OMPI_MCA_pml_doctor_timeout=1
race() {
    run_job "${HOSTS[@]}" -x TSAN_OPTIONS "$@"
    expect_no_output ThreadSanitizer
    expect_status 0
}

# The candidate returns before the report, during it and after it.
for microseconds in 1005000 1100000 2500000; do
    extra_component btl slow "-DIN_INIT=usleep($microseconds)"
    race -np 2 --mca btl "self,$SHM_BTL,slow" setarch -R "$app"
done
expect_output 'Open MPI doctor: '
hosts 2
race -np 2 setarch -R "$app" busy=3
echo "thread: clean"

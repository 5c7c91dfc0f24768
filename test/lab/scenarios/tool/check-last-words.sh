#!/bin/bash
# A probe job that fails for no known cause is quoted by what it said, also where the launcher labels each line.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir site
cat >site/mpirun <<END
#!/bin/sh
$(command -v mpirun) "\$@"
echo 'the epilogue failed' >&2
exit 1
END
chmod +x site/mpirun
attempt ompi_doctor check -- site/mpirun -np 2 --oversubscribe --tag-output
expect_status 1
expect_output 'From the job: the epilogue failed'
expect_no_output '<stderr>'

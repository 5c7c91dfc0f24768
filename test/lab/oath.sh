# shellcheck shell=bash
# What the scenarios of the observer's oath share.
# shellcheck source=test/lab/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# The components that start fastest. Others take 200 ms each to look for hardware.
lean() { export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,$SHM_BTL OMPI_MCA_osc=sm; }
lean_with_tcp() { lean && OMPI_MCA_btl+=,tcp; }

loader_file() { echo "$(dirname "$(dirname "$(realpath "$(command -v ompi_doctor)")")")/lib/ompi-doctor/mca_pml_doctor.so"; }
plugin_file() { echo "$(dirname "$(loader_file)")/doctor-$SERIES/plugin_doctor.so"; }

# uninstall_in PATTERN: the ranks that match run as if the doctor were not installed.
uninstall_in() { echo "[[ \$RANK != $1 ]] || export OMPI_MCA_opal_mca_base_component_path=SYSTEM_DEFAULT" >per-rank; }

# What each rank prints goes straight to log.0 without the doctor, and to log.1 with it.
log_to_files() { in_each_rank "exec >$W/log.\${OMPI_MCA_pml_doctor_enable:-0} 2>&1"; }

# Lets the LUCK_* variables of programs/bad_luck.c take effect in the ranks.
bad_luck() { in_each_rank "export LD_PRELOAD=$(program bad_luck.c -shared -fPIC -Wl,--as-needed)"; }

# A job that runs, with its report saved, and nothing compared.
run_job() { with_doctor mpirun --oversubscribe --bind-to none "$@"; }

# expect_lines COUNT TEXT
expect_lines() { [ "$(grep -acF -- "$2" out)" = "$1" ] || die "not $1 lines with '$2'"; }

# Numbers and addresses differ from run to run.
shape_of() { sed -E 's/0x[0-9a-f]+|[0-9a-f]*[0-9][0-9a-f]*|\(nil\)/N/g; s/ +/ /g; s/\[ N/[N/g' "$@" | sort; }

# expect_same_log STOCK OURS: no line is lost, and each new one names the doctor, or is its bid on the next line.
expect_same_log() {
    diff -a <(shape_of "$1") <(sed '/initializing pml component doctor/{N;s/\n//}' "$2" | shape_of) | grep -a '^[<>]' | grep -av '^>.*doctor' >changed
    [ ! -s changed ] || die "the doctor changes the log: $(head -n 20 changed)"
}

# in_time ARGUMENT...: a launch, whose job may last ten seconds longer with the doctor than without.
in_time() {
    local started=$SECONDS stock_status stock_seconds
    attempt mpirun --oversubscribe --bind-to none "${HOSTS[@]}" "$@"
    stock_status=$STATUS stock_seconds=$((SECONDS - started)) started=$SECONDS
    run_job "${HOSTS[@]}" "$@"
    expect_status "$stock_status"
    [ $((SECONDS - started - stock_seconds)) -le 10 ] || die "$((SECONDS - started)) s, and $stock_seconds without the doctor"
}

# The largest figure that a rank of programs/witness.c printed.
measured() { sed -n 's/^MEASURED //p' "${1:-out}" | sort -n | tail -n 1; }

# expect_report JQ_TEST: holds for the list of all saved reports.
expect_report() { jq -se "$1" reports/*.json >/dev/null || die "the reports fail the test $1"; }

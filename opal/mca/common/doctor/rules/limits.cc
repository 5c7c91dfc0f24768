#include "rules/limits.h"

namespace doctor::rules {
namespace {

bool has_sign(const Facts &facts, Choices variables, std::string_view daemon)
{
    return any_in(facts.settings, [&](const Setting &setting) { return starts_with_any(setting.name, variables); }) ||
           any_in(facts.job.ancestors, [&](const std::string &program) { return base_name(program) == daemon; });
}

void fix_service(Diagnosis &d, const char *system, const char *daemon, const LimitNames &names)
{
    const Words words = {{"system", system}, {"daemon", daemon}};
    d.evidence("batch-limit", words)
        .fix("service-limit", words)
        .admin()
        .command("[Service]")
        .command(std::string(names.systemd) + "=" + names.value);
}

} // namespace

long long bytes_asked_for(std::string_view line)
{
    const Strings words = split(line, " =,():");
    for (size_t i = 0; i + 1 < words.size(); i++) {
        const auto number = to_number(words[i + 1]);
        if (number && is_one_of(words[i], {"length", "size", "allocate"})) {
            return *number;
        }
    }
    return 0;
}

bool is_under_slurm(const Facts &facts)
{
    return facts.job.launcher == Launcher::srun || has_sign(facts, {"SLURM_JOB_ID"}, "slurmstepd");
}

bool fix_limit_of_batch_system(Diagnosis &diagnosis, const Facts &facts, const LimitNames &names)
{
    // Slurm can set PBS's variables too, so it comes first.
    if (is_under_slurm(facts)) {
        fix_service(diagnosis, "Slurm", "slurmd", names);
    } else if (has_sign(facts, {"PBS_JOBID"}, "pbs_mom")) {
        fix_service(diagnosis, "PBS", "pbs_mom", names);
    } else if (has_sign(facts, {"LSB_JOBID"}, "sbatchd")) {
        fix_service(diagnosis, "LSF", "LSF's sbatchd and res", names);
    } else if (has_sign(facts, {"SGE_", "PE_HOSTFILE"}, "sge_shepherd")) {
        diagnosis.evidence("batch-limit", {{"system", "Grid Engine"}, {"daemon", "sge_execd"}});
        diagnosis.fix("grid-engine-limit").admin().command(std::string(names.grid_engine) + "=" + names.value);
    } else {
        return false;
    }
    return true;
}

} // namespace doctor::rules

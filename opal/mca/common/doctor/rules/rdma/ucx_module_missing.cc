// UCX's verbs transports are a module, which it skips without a word if the file is absent or does not load
// (UCX 1.13.1, ucs/sys/module.c).
#include "rules/lost_port.h"

namespace doctor::rules {

void ucx_module_missing(const Facts &facts, Diagnoses &out)
{
    const LostPort lost = find_lost_port(facts);
    if (lost.obstacle != Obstacle::no_ucx_module) {
        return;
    }
    const Library *ucx = find_library(facts, "libucp");
    const Setting *modules = find_setting(facts, "UCX_MODULES");
    Diagnosis &d = report_lost_port(lost, facts, out).cite(ucx).evidence("not-loaded");
    if (modules != nullptr && modules->value != "all" && !NameList::parse(modules->value).allows("ib")) {
        fix_by_changing(d.cite(modules), *modules, NameList::parse(modules->value).with("ib").text());
        return;
    }
    d.fix("look").command("ldd " + shell_word(dir_name(ucx->path) + "/ucx/libuct_ib.so.0"));
    work_around(lost, facts, d);
}

} // namespace doctor::rules

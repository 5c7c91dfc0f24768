/* The plugin's way in. The variables live in the loader, which registers them also when no plugin is loaded. */
#include "bridge/variables.h"

#include "events.h"
#include "loader/interface.h"
#include "version.h"

#include <string.h>

static const struct doctor_loader *attached;

__attribute__((visibility("default"))) const struct doctor_plugin *
ompi_doctor_attach(const char *loader_release, const struct doctor_loader *loader)
{
    static const struct doctor_plugin events = {doctor_on_register, doctor_on_open, doctor_on_init_end,
                                                doctor_on_init_error, doctor_on_close};
    attached = loader;
    return 0 == strcmp(loader_release, DOCTOR_VERSION) ? &events : NULL;
}

const struct doctor_variables *doctor_register_variables(void)
{
    return attached->register_variables();
}

bool doctor_is_enabled(void)
{
    return attached->is_enabled();
}

void doctor_take_bad_values(void (*report)(const char *name, const char *value, const char *valid))
{
    attached->take_bad_values(report);
}

void doctor_set_result(enum doctor_result result, const char *value)
{
    attached->set_result(result, value);
}

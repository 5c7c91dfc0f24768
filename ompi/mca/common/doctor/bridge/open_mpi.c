#include "ompi_config.h"

#include "bridge/components.h"
#include "bridge/open_mpi.h"

#include "mpi.h"
#include "ompi/communicator/communicator.h"
#include "ompi/mca/coll/base/base.h"
#include "ompi/mca/fs/base/base.h"
#include "ompi/mca/io/base/base.h"
#include "ompi/mca/mtl/base/base.h"
#include "ompi/mca/osc/base/base.h"
#include "ompi/mca/pml/base/base.h"
#include "ompi/mca/sharedfp/base/base.h"
#include "ompi/runtime/mpiruntime.h"
#include "opal/class/opal_bitmap.h"
#include "opal/mca/backtrace/base/base.h"
#include "opal/mca/base/mca_base_component_repository.h"
#include "opal/mca/btl/base/base.h"
#include "opal/mca/dl/base/base.h"
#include "opal/mca/installdirs/installdirs.h"
#include "opal/util/proc.h"
#include "opal/util/show_help.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define TEXT_OF(number) #number
#define SERIES_OF(major, minor) TEXT_OF(major) "." TEXT_OF(minor)
#define SERIES SERIES_OF(OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION)

/* Declared in a header whose name differs between the series. */
extern bool opal_pmix_collect_all_data; /* NOLINT(readability-redundant-declaration) */
extern bool opal_pmix_base_async_modex; /* NOLINT(readability-redundant-declaration) */

const int doctor_status_not_available = OMPI_ERR_NOT_AVAILABLE;
const int doctor_status_refused = OMPI_ERR_NOT_SUPPORTED;

const char *doctor_running_version(void)
{
    static char version[32];
    if ('\0' == version[0]) {
#if OMPI_MAJOR_VERSION >= 6
        const mca_base_component_t *part = &opal_dl_base_selected_component->base_version;
        snprintf(version, sizeof version, "%d.%d.%d", part->mca_component_major_version,
                 part->mca_component_minor_version, part->mca_component_release_version);
#else
        char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
        int length = 0;
        PMPI_Get_library_version(text, &length);
        sscanf(text, "Open MPI v%31[^, ]", version);
#endif
    }
    return version;
}

const char *doctor_misfit(void)
{
    if (0 != strncmp(doctor_running_version(), SERIES ".", sizeof SERIES)) {
        return "Open MPI " SERIES;
    }
    if (sizeof(opal_list_t) != OBJ_CLASS(opal_list_t)->cls_sizeof ||
        sizeof(mca_base_component_list_item_t) != OBJ_CLASS(mca_base_component_list_item_t)->cls_sizeof) {
        return OPAL_ENABLE_DEBUG ? "a debug build of Open MPI " SERIES
                                 : "a build of Open MPI " SERIES " without --enable-debug";
    }
    return NULL;
}

const char *doctor_install_prefix(void)
{
    return NULL != opal_install_dirs.prefix ? opal_install_dirs.prefix : "";
}

const char *doctor_component_folder(void)
{
    return NULL != opal_install_dirs.opallibdir ? opal_install_dirs.opallibdir : "";
}

bool doctor_wants_thread_multiple(void)
{
    return ompi_mpi_thread_multiple;
}

bool doctor_inside_mpi_init(void)
{
    return OMPI_MPI_STATE_INIT_STARTED == ompi_mpi_state;
}

bool doctor_exchange_is_complete(void)
{
    /* 6.0 collects in the background by default, and waits for that before add_procs. */
    return opal_pmix_collect_all_data && (OMPI_MAJOR_VERSION >= 6 || !opal_pmix_base_async_modex);
}

#if OMPI_MAJOR_VERSION >= 6

/* The MPI functions are in a library of their own, which ompi_info does not load. */
bool doctor_errors_are_fatal(void *communicator)
{
    return MPI_ERRORS_ARE_FATAL == ((ompi_communicator_t *) communicator)->error_handler;
}

bool doctor_is_first_rank_of(void *communicator)
{
    return 0 == ompi_comm_rank(communicator);
}

#else

bool doctor_errors_are_fatal(void *communicator)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (MPI_SUCCESS != PMPI_Comm_get_errhandler(communicator, &handler)) {
        return true;
    }
    const bool fatal = MPI_ERRORS_ARE_FATAL == handler;
    PMPI_Errhandler_free(&handler);
    return fatal;
}

bool doctor_is_first_rank_of(void *communicator)
{
    int rank = 0;
    return MPI_SUCCESS != PMPI_Comm_rank(communicator, &rank) || 0 == rank;
}

#endif

const char *doctor_job_folder(void)
{
    return opal_process_info.job_session_dir;
}

struct doctor_framework doctor_find_framework(const char *name)
{
    mca_base_framework_t *const known[] = {
        &ompi_pml_base_framework, &ompi_mtl_base_framework,  &opal_btl_base_framework,
        &ompi_osc_base_framework, &ompi_coll_base_framework, &opal_backtrace_base_framework,
        &ompi_io_base_framework,  &ompi_fs_base_framework,   &ompi_sharedfp_base_framework};
    mca_base_framework_t *framework = doctor_series_framework(name);
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) { /* NOLINT(bugprone-sizeof-expression) */
        framework = 0 == strcmp(known[i]->framework_name, name) ? known[i] : framework;
    }
    if (NULL == framework) {
        return (struct doctor_framework){0};
    }
    return (struct doctor_framework){framework, &framework->framework_register, &framework->framework_open,
                                     0 != (framework->framework_flags & MCA_BASE_FRAMEWORK_FLAG_REGISTERED),
                                     framework->framework_selection};
}

int doctor_open_components(void *framework, int flags)
{
    return mca_base_framework_components_open(framework, (mca_base_open_flag_t) flags);
}

size_t doctor_installed_components(void *framework, struct doctor_component *components, size_t room)
{
    __auto_type built_in = ((mca_base_framework_t *) framework)->framework_static_components;
    size_t count = 0;
    for (; NULL != built_in && NULL != built_in[count] && count < room; count++) {
#if OMPI_MAJOR_VERSION >= 6
        const mca_base_component_t *component = *built_in[count];
#else
        const mca_base_component_t *component = built_in[count];
#endif
        components[count] = (struct doctor_component){.name = component->mca_component_name, .in_memory = true};
    }
    opal_list_t *files = NULL;
    if (OPAL_SUCCESS == mca_base_component_repository_get_components(framework, &files) && NULL != files) {
        mca_base_component_repository_item_t *file = NULL;
        OPAL_LIST_FOREACH (file, files, mca_base_component_repository_item_t) {
            if (count < room) {
                components[count++] = (struct doctor_component){
                    .name = file->ri_name, .file = file->ri_path, .in_memory = NULL != file->ri_dlhandle};
            }
        }
    }
    return count;
}

static struct doctor_component describe(const mca_base_framework_t *framework, mca_base_component_t *base)
{
    struct doctor_component component = {
        .name = base->mca_component_name, .in_memory = true, .open_slot = &base->mca_open_component};
    if (&ompi_pml_base_framework == framework) {
        component.init_slot = &((mca_pml_base_component_t *) base)->pmlm_init;
    } else if (&ompi_mtl_base_framework == framework) {
        component.query_slot = &base->mca_query_component;
        component.init_slot = &((mca_mtl_base_component_t *) base)->mtl_init;
    } else if (&opal_btl_base_framework == framework) {
        component.init_slot = &((mca_btl_base_component_t *) base)->btl_init;
    } else if (&ompi_osc_base_framework == framework) {
        component.init_slot = &((ompi_osc_base_component_t *) base)->osc_init;
        component.query_slot = &((ompi_osc_base_component_t *) base)->osc_query;
        component.select_slot = &((ompi_osc_base_component_t *) base)->osc_select;
    } else if (&ompi_coll_base_framework == framework) {
        component.init_slot = &((mca_coll_base_component_t *) base)->collm_init_query;
        component.query_slot = &((mca_coll_base_component_t *) base)->collm_comm_query;
    }
    return component;
}

size_t doctor_listed_components(void *framework, struct doctor_component *components, size_t room)
{
    mca_base_component_list_item_t *item = NULL;
    size_t count = 0;
    OPAL_LIST_FOREACH (item, &((mca_base_framework_t *) framework)->framework_components,
                       mca_base_component_list_item_t) {
        if (count < room) {
            components[count++] = describe(framework, (mca_base_component_t *) item->cli_component);
        }
    }
    return count;
}

bool doctor_join_selection(const char *framework)
{
    const bool is_pml = 0 == strcmp(framework, "pml");
    opal_list_t *list =
        is_pml ? &ompi_pml_base_framework.framework_components : &ompi_mtl_base_framework.framework_components;
    /* pml cm declines when it finds no mtl, and must still find none. */
    if (!is_pml && 0 == opal_list_get_size(list)) {
        return false;
    }
    mca_base_component_list_item_t *item = OBJ_NEW(mca_base_component_list_item_t);
    char *name = is_pml ? strdup("doctor") : NULL;
    if (NULL == item || (is_pml && NULL == name)) {
        free(item);
        free(name);
        return false;
    }
    item->cli_component = is_pml ? doctor_pml_bidder() : doctor_mtl_bidder();
    opal_list_append(list, &item->super);
    if (is_pml) {
        opal_pointer_array_add(&mca_pml_base_pml, name);
    }
    return true;
}

size_t doctor_started_btls(struct doctor_btl *btls, size_t room)
{
    mca_btl_base_selected_module_t *module = NULL;
    size_t count = 0;
    if (0 == (opal_btl_base_framework.framework_flags & MCA_BASE_FRAMEWORK_FLAG_OPEN)) {
        return 0;
    }
    OPAL_LIST_FOREACH (module, &mca_btl_base_modules_initialized, mca_btl_base_selected_module_t) {
        if (count < room) {
            btls[count++] = (struct doctor_btl){module->btl_component->btl_version.mca_component_name,
                                                &module->btl_module->btl_add_procs};
        }
    }
    return count;
}

int doctor_count_reachable(void *bitmap, size_t peers)
{
    int count = 0;
    for (size_t i = 0; NULL != bitmap && i < peers; i++) {
        count += opal_bitmap_is_set_bit(bitmap, (int) i) ? 1 : 0;
    }
    return count;
}

void *doctor_pml_add_procs_slot(void)
{
    return &mca_pml.pml_add_procs;
}

void *doctor_pml_finalize_slot(void)
{
    return &mca_pml_base_selected_component.pmlm_finalize;
}

void *doctor_mtl_add_procs_slot(void)
{
    return NULL != ompi_mtl ? &ompi_mtl->mtl_add_procs : NULL;
}

void *doctor_dl_open_slot(void)
{
    return NULL != opal_dl ? &opal_dl->open : NULL;
}

void *doctor_show_help_slot(void)
{
#if OMPI_MAJOR_VERSION >= 6
    return NULL;
#else
    return &opal_show_help;
#endif
}

int doctor_variable_count(void)
{
    return mca_base_var_get_count();
}

const char *doctor_variable_name(int index)
{
    const mca_base_var_t *variable = NULL;
    return OPAL_SUCCESS == mca_base_var_get(index, &variable) ? variable->mbv_full_name : NULL;
}

const char *doctor_registered_name(const char *name)
{
    int index = -1;
    const char *found = OPAL_SUCCESS == mca_base_var_find_by_name(name, &index) ? doctor_variable_name(index) : NULL;
    return NULL != found && 0 == strcmp(found, name) ? found : NULL;
}

bool doctor_variable_value(const char *name, char *value, size_t room)
{
    int index = -1;
    const mca_base_var_t *variable = NULL;
    /* Not as the union that Open MPI declares, whose alignment a bool or an int lacks. */
    const void *storage = NULL;
    if (OPAL_SUCCESS != mca_base_var_find_by_name(name, &index) || OPAL_SUCCESS != mca_base_var_get(index, &variable) ||
        OPAL_SUCCESS != mca_base_var_get_value(index, &storage, NULL, NULL) || NULL == storage) {
        return false;
    }
    char *word = NULL;
    if (MCA_BASE_VAR_TYPE_STRING == variable->mbv_type) {
        snprintf(value, room, "%s", NULL != *(char *const *) storage ? *(char *const *) storage : "");
    } else if (MCA_BASE_VAR_TYPE_BOOL == variable->mbv_type) {
        snprintf(value, room, "%d", *(const bool *) storage);
    } else if (MCA_BASE_VAR_TYPE_INT != variable->mbv_type && MCA_BASE_VAR_TYPE_UNSIGNED_INT != variable->mbv_type) {
        return false;
    } else if (NULL != variable->mbv_enumerator &&
               OPAL_SUCCESS == variable->mbv_enumerator->string_from_value(variable->mbv_enumerator,
                                                                           *(const int *) storage, &word)) {
        snprintf(value, room, "%s", word);
        free(word);
    } else {
        snprintf(value, room, "%d", *(const int *) storage);
    }
    return true;
}

void doctor_forward_verbose(int level, int stream, const char *format, va_list arguments)
{
    opal_output_vverbose(level, stream, format, arguments);
}

void doctor_forward_output(int stream, const char *format, va_list arguments)
{
    opal_output_vverbose(INT_MIN, stream, format, arguments);
}

char *doctor_render_help(const char *file, const char *topic, int header, va_list arguments)
{
    return opal_show_help_vstring(file, topic, header, arguments);
}

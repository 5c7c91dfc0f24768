#include "loader/opal.h"

#include <dlfcn.h>
#include <link.h>

struct doctor_opal doctor_opal;

struct place {
    ElfW(Addr) address;
    const char *file;
    bool is_writable;
};

static int find_segment(struct dl_phdr_info *file, size_t size, void *context)
{
    struct place *place = context;
    (void) size;
    for (int i = 0; place->address >= file->dlpi_addr && i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (PT_LOAD == segment->p_type && place->address - file->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            place->file = file->dlpi_name;
            place->is_writable = 0 != (segment->p_flags & PF_W);
            return 1;
        }
    }
    return 0;
}

/* Not by dladdr, which reads every symbol of the file. */
static struct place place_of(const void *address)
{
    struct place place = {.address = (ElfW(Addr)) address};
    dl_iterate_phdr(find_segment, &place);
    return place;
}

const char *doctor_file_at(const void *address)
{
    return place_of(address).file;
}

static bool look_up_functions(const char *file)
{
    /* A handle costs 30,000 instructions, and is needed only if the file is out of the global scope, as under Python.
     * It is never closed, since the variables outlive the components. */
    void *handle = RTLD_DEFAULT;
    if (file != doctor_file_at(dlsym(RTLD_DEFAULT, "mca_base_var_register"))) {
        handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
        if (NULL == handle) {
            return false;
        }
    }
    void *show_help = dlsym(handle, "opal_show_help");
    doctor_opal = (struct doctor_opal){
        .handle = handle,
        .register_variable = dlsym(handle, "mca_base_var_register"),
        .find_variable = dlsym(handle, "mca_base_var_find_by_name"),
        .create_choices = dlsym(handle, "mca_base_var_enum_create"),
        .add_component_folders = dlsym(handle, "mca_base_component_repository_add"),
        .show_vhelp_slot = dlsym(handle, "opal_show_vhelp"),
        .show_help_slot = place_of(show_help).is_writable ? show_help : NULL,
    };
    return NULL != doctor_opal.register_variable && NULL != doctor_opal.find_variable &&
           NULL != doctor_opal.create_choices && NULL != doctor_opal.add_component_folders &&
           NULL != doctor_opal.show_vhelp_slot;
}

bool doctor_meet_opal(const void *caller)
{
    static const char *first_file;
    static bool is_usable;
    const char *file = doctor_file_at(caller);
    if (NULL == first_file && NULL != file) {
        first_file = file;
        is_usable = look_up_functions(file);
        dlerror();
    }
    return is_usable && file == first_file;
}

bool doctor_opal_has_value(const char *name)
{
    __typeof__(mca_base_var_get_value) *get_value = dlsym(doctor_opal.handle, "mca_base_var_get_value");
    char *const *text = NULL;
    int index = -1;
    return NULL == get_value || OPAL_SUCCESS != doctor_opal.find_variable(name, &index) ||
           OPAL_SUCCESS != get_value(index, &text, NULL, NULL) || (NULL != text && NULL != *text);
}

bool doctor_opal_is_debug_build(void)
{
    /* Without --enable-debug, an object is its class and a count. */
    const opal_class_t *object = dlsym(doctor_opal.handle, "opal_object_t_class");
    return NULL != object && object->cls_sizeof > 2 * sizeof(void *);
}

/* The libopen-pal that has loaded the doctor. The loader links no library of Open MPI: naming one would bring a
 * second Open MPI into a process whose own has another name, and without it Python hides the symbols. */
#pragma once

#include "ompi_config.h"

#include "opal/mca/base/mca_base_component_repository.h"
#include "opal/mca/base/mca_base_var.h"

#include <stdarg.h>

typedef int (*doctor_show_help)(const char *file, const char *topic, int header, ...);

struct doctor_opal {
    void *handle;
    /* These are the same from 3.1 on. */
    __typeof__(mca_base_var_register) *register_variable;
    __typeof__(mca_base_var_find_by_name) *find_variable;
    __typeof__(mca_base_var_enum_create) *create_choices;
    __typeof__(mca_base_component_repository_add) *add_component_folders;
    /* The first is null after 5.0, where these are functions and not pointers. */
    doctor_show_help *show_help_slot;
    int (**show_vhelp_slot)(const char *file, const char *topic, int header, va_list arguments);
};

extern struct doctor_opal doctor_opal;

/* Fills in doctor_opal from the file that holds this code. False if that lacks something, or if an earlier call
 * came from another file. */
bool doctor_meet_opal(const void *caller);
/* False if that text variable is known to be empty. */
bool doctor_opal_has_value(const char *name);
/* Whether it was configured with --enable-debug, which changes its structures. */
bool doctor_opal_is_debug_build(void);
/* The file that holds this address, as the dynamic loader names it, or null. */
const char *doctor_file_at(const void *address);

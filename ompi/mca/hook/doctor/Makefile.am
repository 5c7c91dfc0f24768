# Linked into the loader, which pml/doctor builds.
include $(top_srcdir)/ompi/mca/common/doctor/component.am

noinst_LTLIBRARIES = libdoctor_hook.la
libdoctor_hook_la_SOURCES = hook_doctor_component.c

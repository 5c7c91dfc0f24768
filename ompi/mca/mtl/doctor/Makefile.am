# Linked into the one shared object that pml/doctor builds.
include $(top_srcdir)/ompi/mca/common/doctor/component.am

noinst_LTLIBRARIES = libdoctor_mtl.la
libdoctor_mtl_la_SOURCES = mtl_doctor_component.c

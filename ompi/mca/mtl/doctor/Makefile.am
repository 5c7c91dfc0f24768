# pml/doctor links the component into the loader, and the bidder into the plugin.
include $(top_srcdir)/ompi/mca/common/doctor/component.am

noinst_LTLIBRARIES = libdoctor_mtl.la libdoctor_mtl_bidder.la
libdoctor_mtl_la_SOURCES = mtl_doctor_component.c
libdoctor_mtl_bidder_la_SOURCES = mtl_doctor_bidder.c

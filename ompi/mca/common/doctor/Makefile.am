# What the three components share, and all that touches Open MPI.
LIBS =
AM_CPPFLAGS = -I$(srcdir) -I$(top_srcdir)/opal/mca/common/doctor $(DOCTOR_CPPFLAGS)
AM_CFLAGS = $(DOCTOR_CFLAGS) $(DOCTOR_OMPI_CPPFLAGS) -idirafter $(srcdir)/bridge/stand-ins
AM_CXXFLAGS = $(DOCTOR_CXXFLAGS)

noinst_LTLIBRARIES = libdoctor_common.la
include $(srcdir)/loader/loader.am

libdoctor_common_la_SOURCES = \
    bridge/components.h \
    bridge/open_mpi.c \
    bridge/open_mpi.h \
    bridge/series_4_1.c \
    bridge/series_5_0.c \
    bridge/stand-ins/opal/mca/threads/pthreads/threads_pthreads_mutex.h \
    bridge/stand-ins/opal/mca/threads/pthreads/threads_pthreads_threads.h \
    bridge/variables.c \
    bridge/variables.h \
    events.cc \
    events.h \
    first_facts.cc \
    first_facts.h \
    session.cc \
    session.h \
    speak/bounded.cc \
    speak/bounded.h \
    speak/crash.cc \
    speak/crash.h \
    speak/deliver.cc \
    speak/deliver.h \
    speak/election.cc \
    speak/election.h \
    speak/examine.cc \
    speak/examine.h \
    speak/speaker.cc \
    speak/speaker.h \
    watch/candidates.cc \
    watch/candidates.h \
    watch/exchange.cc \
    watch/exchange.h \
    watch/frameworks.cc \
    watch/frameworks.h \
    watch/imports.cc \
    watch/imports.h \
    watch/log.cc \
    watch/patches.cc \
    watch/patches.h \
    watch/signals.cc \
    watch/signals.h \
    watch/tap_help.cc \
    watch/tap_libfabric.cc \
    watch/tap_open_mpi.cc \
    watch/tap_ucx.cc \
    watch/taps.h \
    watch/timer.cc \
    watch/timer.h \
    watch/windows.cc \
    watch/windows.h

# What the three components share, and all that touches Open MPI.
LIBS =
AM_CPPFLAGS = -I$(srcdir) -I$(top_srcdir)/opal/mca/common/doctor $(DOCTOR_CPPFLAGS)
AM_CFLAGS = $(DOCTOR_CFLAGS) $(DOCTOR_OMPI_CPPFLAGS) -idirafter $(srcdir)/bridge/stand-ins
AM_CXXFLAGS = $(DOCTOR_CXXFLAGS)

noinst_LTLIBRARIES = libdoctor_common.la
include $(srcdir)/loader/loader.am

libdoctor_common_la_SOURCES = \
    attach.c \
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
    guest/call_stack.cc \
    guest/call_stack.h \
    guest/clock.cc \
    guest/clock.h \
    guest/descriptors.cc \
    guest/descriptors.h \
    guest/errand.cc \
    guest/errand.h \
    guest/faults.cc \
    guest/faults.h \
    guest/filter.h \
    guest/memory.cc \
    guest/memory.h \
    guest/standard_error.cc \
    guest/standard_error.h \
    guest/standby.cc \
    guest/standby.h \
    journal/exchange.cc \
    journal/exchange.h \
    journal/journal.cc \
    journal/journal.h \
    journal/options.h \
    journal/place.h \
    journal/registry.cc \
    journal/registry.h \
    speak/allowance.h \
    speak/crash.cc \
    speak/crash.h \
    speak/crash_template.cc \
    speak/crash_template.h \
    speak/deliver.cc \
    speak/deliver.h \
    speak/election.cc \
    speak/election.h \
    speak/examine.cc \
    speak/examine.h \
    speak/gather.cc \
    speak/gather.h \
    speak/notices.cc \
    speak/notices.h \
    speak/results.cc \
    speak/results.h \
    speak/speaker.cc \
    speak/speaker.h \
    speak/utterance.cc \
    speak/utterance.h \
    watch/candidates.cc \
    watch/candidates.h \
    watch/connections.cc \
    watch/connections.h \
    watch/endings.cc \
    watch/endings.h \
    watch/frameworks.cc \
    watch/frameworks.h \
    watch/imports.cc \
    watch/imports.h \
    watch/log.cc \
    watch/log.h \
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
    watch/watch.h \
    watch/windows.cc \
    watch/windows.h

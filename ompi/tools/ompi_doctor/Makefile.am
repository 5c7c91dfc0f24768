LIBS =
AM_CPPFLAGS = -I$(srcdir) -I$(top_srcdir)/opal/mca/common/doctor $(DOCTOR_CPPFLAGS)
AM_CXXFLAGS = $(DOCTOR_CXXFLAGS)

bin_PROGRAMS = ompi_doctor
ompi_doctor_SOURCES = main.cc
ompi_doctor_LDADD = libdoctor_tool.a $(top_builddir)/opal/mca/common/doctor/libdoctor_core.la -ldl
ompi_doctor_LDFLAGS = -pthread

dist_man_MANS = ompi_doctor.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/ompi_doctor
sitedir = $(datadir)/ompi-doctor
dist_site_SCRIPTS = site/node-health.sh
dist_site_DATA = site/nhc.conf site/tmpfiles.conf

# All but main, for the unit tests to link too.
noinst_LIBRARIES = libdoctor_tool.a
libdoctor_tool_a_SOURCES = \
    bounded.cc \
    bounded.h \
    check.cc \
    commands.h \
    cure.cc \
    diff.cc \
    differences.cc \
    differences.h \
    env.cc \
    explain.cc \
    fitness.cc \
    fitness.h \
    history/command.cc \
    history/counting.cc \
    history/formats.cc \
    history/history.h \
    history/reading.cc \
    host_checks.cc \
    host_checks.h \
    inspect/inspect.cc \
    inspect/jobs.cc \
    inspect/jobs.h \
    inspect/libdw.h \
    inspect/look.cc \
    inspect/look.h \
    inspect/python.cc \
    inspect/python.h \
    inspect/queues.cc \
    inspect/queues.h \
    inspect/rank_watch.cc \
    inspect/rank_watch.h \
    inspect/reach.cc \
    inspect/reach.h \
    inspect/sampler.cc \
    inspect/sampler.h \
    inspect/session.cc \
    inspect/session.h \
    inspect/sleeps.cc \
    inspect/sleeps.h \
    inspect/sockets.cc \
    inspect/sockets.h \
    inspect/stacks.cc \
    inspect/stacks.h \
    inspect/target.cc \
    inspect/target.h \
    inspect/thread_watch.cc \
    inspect/thread_watch.h \
    inspect/verdict.cc \
    inspect/verdict.h \
    install.cc \
    install.h \
    launch/examine.cc \
    launch/notes.cc \
    launch/notes.h \
    launch/surroundings.cc \
    launch/surroundings.h \
    launch/trials.cc \
    launch/trials.h \
    launch/visits.cc \
    launch/visits.h \
    launch_failure.cc \
    launch_failure.h \
    launch_line.cc \
    launch_line.h \
    locality.cc \
    locality.h \
    probe/job.cc \
    probe/job.h \
    probe/mpi.h \
    probe/plan.cc \
    probe/plan.h \
    probe/rank.cc \
    probe/rank.h \
    other_mpi.cc \
    other_mpi.h \
    process.cc \
    process.h \
    relay.cc \
    relay.h \
    remedies.cc \
    remedies.h \
    report.cc \
    run.cc \
    saved_reports.cc \
    saved_reports.h \
    scratch.cc \
    scratch.h \
    setting_kinds.h \
    stand_in.cc \
    stand_in.h \
    summary/anonymizer.cc \
    summary/anonymizer.h \
    summary/blame.cc \
    summary/blame.h \
    summary/html.cc \
    summary/json.cc \
    summary/page.cc \
    summary/page.h \
    summary/places.cc \
    summary/summary.cc \
    summary/summary.h \
    summary/tables.cc \
    summary/text.cc \
    supervise.cc \
    supervise.h \
    terminal.cc \
    terminal.h \
    witness.cc \
    witness.h

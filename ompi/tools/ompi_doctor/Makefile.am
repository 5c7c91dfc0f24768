LIBS =
AM_CPPFLAGS = -I$(srcdir) -I$(top_srcdir)/opal/mca/common/doctor $(DOCTOR_CPPFLAGS)
AM_CXXFLAGS = $(DOCTOR_CXXFLAGS)

bin_PROGRAMS = ompi_doctor
ompi_doctor_SOURCES = \
    commands.h \
    env.cc \
    explain.cc \
    install.cc \
    install.h \
    launch_failure.cc \
    launch_failure.h \
    launch_line.cc \
    launch_line.h \
    main.cc \
    process.cc \
    process.h \
    run.cc \
    scratch.cc \
    scratch.h \
    supervise.cc \
    supervise.h
ompi_doctor_LDADD = $(top_builddir)/opal/mca/common/doctor/libdoctor_core.la -ldl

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
    main.cc \
    process.cc \
    process.h
ompi_doctor_LDADD = $(top_builddir)/opal/mca/common/doctor/libdoctor_core.la -ldl

AM_CPPFLAGS = -I$(srcdir) -I$(top_srcdir)/opal/mca/common/doctor $(DOCTOR_CPPFLAGS) $(CMOCKA_CFLAGS)
AM_CXXFLAGS = $(DOCTOR_CXXFLAGS)
LDADD = $(top_builddir)/opal/mca/common/doctor/libdoctor_core.la $(CMOCKA_LIBS) -ldl

if DOCTOR_UNIT_TESTS
check_PROGRAMS = \
    unit/cases
TESTS = $(check_PROGRAMS)
endif
AM_TESTS_ENVIRONMENT = DOCTOR_TESTS=$(srcdir); export DOCTOR_TESTS;
AM_DEFAULT_SOURCE_EXT = .cc

EXTRA_DIST = cases lab unit/unit.h

# DOCTOR_FIND_OPENMPI: finds the Open MPI to build against.
# Sets DOCTOR_OMPI_CPPFLAGS, DOCTOR_LIBMPI, DOCTOR_SERIES and doctor_plugindir.
AC_DEFUN([DOCTOR_FIND_OPENMPI], [
AC_ARG_WITH([openmpi-install],
    [AS_HELP_STRING([--with-openmpi-install=DIR], [the Open MPI installed under DIR (default: that of mpicc on PATH)])])

AS_IF([test -n "$with_openmpi_install"],
    [MPICC=$with_openmpi_install/bin/mpicc
     test -x "$MPICC" || AC_MSG_ERROR([there is no $MPICC; --with-openmpi-install takes Open MPI's prefix])],
    [AC_PATH_PROG([MPICC], [mpicc])
     test -n "$MPICC" ||
        AC_MSG_ERROR([mpicc is not on PATH. Install libopenmpi-dev, or give --with-openmpi-install=DIR])])

AC_MSG_CHECKING([for Open MPI's version])
doctor_openmpi_version=`"$MPICC" --showme:version 2>/dev/null | sed -n 's/.*Open MPI \([[0-9]][[^ ]]*\).*/\1/p'`
AC_MSG_RESULT([${doctor_openmpi_version:-none}])
test -n "$doctor_openmpi_version" ||
    AC_MSG_ERROR([$MPICC does not belong to Open MPI. Install libopenmpi-dev, or give --with-openmpi-install=DIR])
doctor_openmpi_origin=$MPICC

for doctor_folder in `"$MPICC" --showme:incdirs`; do
    for doctor_include in "$doctor_folder" "$doctor_folder/openmpi"; do
        AS_IF([test "$doctor_include" != /usr/include && test -d "$doctor_include"],
            [DOCTOR_OMPI_CPPFLAGS="$DOCTOR_OMPI_CPPFLAGS -isystem $doctor_include"])
    done
done
for doctor_folder in `"$MPICC" --showme:libdirs`; do
    DOCTOR_LIBMPI="$DOCTOR_LIBMPI -Wl,-L$doctor_folder"
done
# Past libtool, which would add an rpath and libmpi's own dependencies.
DOCTOR_LIBMPI="$DOCTOR_LIBMPI -Wl,--push-state,--no-as-needed,-lmpi,--pop-state"

DOCTOR_SERIES=`echo "$doctor_openmpi_version" | cut -d. -f1,2`
AS_CASE([$DOCTOR_SERIES], [4.1|5.0], [],
    [AC_MSG_ERROR([this is Open MPI $doctor_openmpi_version, and ompi-doctor supports 4.1 and 5.0])])

# Open MPI's headers include those of PMIx (in 5.0), hwloc and libevent.
DOCTOR_OMPI_CPPFLAGS="$DOCTOR_OMPI_CPPFLAGS `$PKG_CONFIG --cflags-only-I pmix 2>/dev/null |
    sed 's,-I/usr/include\( \|$\),,g; s/-I/-isystem /g'`"
doctor_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $DOCTOR_OMPI_CPPFLAGS -idirafter $srcdir/ompi/mca/common/doctor/bridge/stand-ins"
AC_CHECK_HEADER([ompi_config.h], [], [AC_MSG_ERROR([this Open MPI has no internal headers. Debian's are in \
libopenmpi-dev; for any other Open MPI, see docs/install.md])], [ ])
AC_CHECK_HEADER([hwloc.h], [], [AC_MSG_ERROR([hwloc's headers are missing. Install libhwloc-dev])], [ ])
AC_CHECK_HEADER([event.h], [], [AC_MSG_ERROR([libevent's headers are missing. Install libevent-dev])], [ ])
AS_IF([test "$DOCTOR_SERIES" = 5.0],
    [AC_CHECK_HEADER([pmix.h], [], [AC_MSG_ERROR([PMIx's headers are missing. Install libpmix-dev])], [ ])])
AC_CHECK_HEADER([ompi/mca/pml/pml.h], [],
    [AC_MSG_ERROR([Open MPI's internal headers do not compile; config.log says why])], [#include "ompi_config.h"])
CPPFLAGS=$doctor_saved_CPPFLAGS

AC_SUBST([DOCTOR_OMPI_CPPFLAGS])
AC_SUBST([DOCTOR_LIBMPI])
AC_SUBST([DOCTOR_SERIES])
AC_SUBST([doctor_plugindir], ['${exec_prefix}/lib/ompi-doctor/openmpi-'$DOCTOR_SERIES])
])

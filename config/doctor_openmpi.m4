# Three ways to Open MPI's internal headers. Each sets doctor_includes (compiler flags), doctor_openmpi_origin and
# doctor_headers_advice, and where it can tell, DOCTOR_LIBMPI_NAME, doctor_libmpi_number and doctor_own_components.

AC_DEFUN([DOCTOR_FROM_INSTALL], [
AS_IF([test -n "$with_openmpi_install"],
    [MPICC=$with_openmpi_install/bin/mpicc
     test -x "$MPICC" || AC_MSG_ERROR([there is no $MPICC; --with-openmpi-install takes Open MPI's prefix])],
    [AC_PATH_PROG([MPICC], [mpicc])
     test -n "$MPICC" ||
        AC_MSG_ERROR([mpicc is not on PATH. Install libopenmpi-dev, or give --with-openmpi-install=DIR])])
"$MPICC" --showme:version 2>&1 | grep 'Open MPI' >/dev/null ||
    AC_MSG_ERROR([$MPICC does not belong to Open MPI. Install libopenmpi-dev, or give --with-openmpi-install=DIR])

for doctor_folder in `"$MPICC" --showme:incdirs`; do
    doctor_includes="$doctor_includes -I$doctor_folder -I$doctor_folder/openmpi"
done
doctor_includes="$doctor_includes `$PKG_CONFIG --cflags-only-I pmix 2>/dev/null`"
DOCTOR_LIBMPI_NAME=`"$MPICC" --showme:libs | cut -d' ' -f1`
doctor_folder=`"$MPICC" --showme:libdirs | cut -d' ' -f1`
doctor_number_of() {
    readlink -f "$doctor_folder/lib$[]1.so" | sed -n 's/.*\.so\.\(@<:@0-9@:>@*\)\..*/\1/p'
}
doctor_libmpi_number=`doctor_number_of "$DOCTOR_LIBMPI_NAME"`
doctor_libopen_mpi_number=`doctor_number_of open_mpi`
doctor_folder=`AS_DIRNAME(["$MPICC"])`
doctor_own_components=`"$doctor_folder/ompi_info" --parsable --path pkglibdir 2>/dev/null | sed -n 's/^path:pkglibdir://p'`
doctor_openmpi_origin=$MPICC
doctor_headers_advice="On Debian, install libopenmpi-dev. For any other Open MPI, such as conda's, either run
contrib/release.sh (all packages) or contrib/portable.sh (a tarball), which have no need of them; or configure the source of that
release of Open MPI in a folder DIR, and give --with-openmpi-source=DIR"
])

AC_DEFUN([DOCTOR_FROM_SOURCE], [
test -f "$with_openmpi_source/opal/include/opal_config.h" && test -f "$with_openmpi_source/ompi/Makefile" ||
    AC_MSG_ERROR([$with_openmpi_source is not a configured Open MPI. Give the folder in which its configure was run])

# Expands make variables as that tree would, with absolute paths. -o keeps make from regenerating anything.
doctor_ask_tree() {
    printf 'doctor_answer:\n\t@echo %s\n' "$[]1" | MAKEFLAGS= ${MAKE-make} -s --no-print-directory \
        -C "$with_openmpi_source/ompi" -o Makefile -f Makefile -f - doctor_answer \
        'top_srcdir=$(abs_top_srcdir)' 'top_builddir=$(abs_top_builddir)'
}
doctor_includes=`doctor_ask_tree '$(DEFAULT_INCLUDES) $(CPPFLAGS)' | sed 's/-iquote */-I/g; s/-isystem */-I/g'`
DOCTOR_LIBMPI_NAME=`doctor_ask_tree '$(OMPI_LIBMPI_NAME)'`
doctor_so_version=`doctor_ask_tree '$(libopen_mpi_so_version)'`
DOCTOR_NUMBER_FROM_LIBTOOL([${doctor_so_version:-`doctor_ask_tree '$(libmpi_so_version)'`}])
doctor_libopen_mpi_number=$doctor_libmpi_number
doctor_own_components=`doctor_ask_tree '$(ompilibdir)'`
doctor_openmpi_origin=$with_openmpi_source
doctor_headers_advice="Run make in $with_openmpi_source first, since it writes some of them"
])

AC_DEFUN([DOCTOR_FROM_HEADERS], [
doctor_folder=`cd "$with_openmpi_headers" && pwd` || AC_MSG_ERROR([there is no folder $with_openmpi_headers])
doctor_includes="-I$doctor_folder -I$doctor_folder/openmpi"
DOCTOR_LIBMPI_NAME=mpi
doctor_openmpi_origin=$doctor_folder
doctor_headers_advice="--with-openmpi-headers takes the folder that holds mpi.h and openmpi/"
])

# DOCTOR_NEED_FOR_OPENMPI(HEADER, ERROR)
AC_DEFUN([DOCTOR_NEED_FOR_OPENMPI], [DOCTOR_IF_COMPILES([$1], [@%:@include <$1>], [], [], [AC_MSG_ERROR([$2])])])

# DOCTOR_FIND_OPENMPI: sets DOCTOR_OMPI_CPPFLAGS, DOCTOR_LIBMPI, DOCTOR_LAYOUT and doctor_loaderdir.
AC_DEFUN([DOCTOR_FIND_OPENMPI], [
AC_ARG_WITH([openmpi-install],
    [AS_HELP_STRING([--with-openmpi-install=DIR], [the Open MPI installed under DIR (default: that of mpicc on PATH)])])
AC_ARG_WITH([openmpi-source],
    [AS_HELP_STRING([--with-openmpi-source=DIR], [the Open MPI whose configure was run in DIR])])
AC_ARG_WITH([openmpi-headers],
    [AS_HELP_STRING([--with-openmpi-headers=DIR], [a copy of Open MPI's include folder, with the internal headers])])
AC_ARG_ENABLE([install-in-openmpi],
    [AS_HELP_STRING([--enable-install-in-openmpi], [put the plugin among that Open MPI's own components])])

AS_CASE([${with_openmpi_install:+i}${with_openmpi_source:+s}${with_openmpi_headers:+h}],
    [''|i], [DOCTOR_FROM_INSTALL],
    [s], [DOCTOR_FROM_SOURCE],
    [h], [DOCTOR_FROM_HEADERS],
    [AC_MSG_ERROR([give only one of --with-openmpi-install, --with-openmpi-source and --with-openmpi-headers])])

# As system headers, they raise no warnings. Naming /usr/include so would upset the compiler's own order.
for doctor_flag in $doctor_includes; do
    AS_CASE([$doctor_flag], [-I/usr/include], [],
        [-I/*], [DOCTOR_OMPI_CPPFLAGS="$DOCTOR_OMPI_CPPFLAGS -isystem ${doctor_flag@%:@-I}"])
done

doctor_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $DOCTOR_OMPI_CPPFLAGS -idirafter $srcdir/ompi/mca/common/doctor/bridge/stand-ins"
DOCTOR_NEED_FOR_OPENMPI([ompi_config.h], [this Open MPI has no internal headers. $doctor_headers_advice])

AC_MSG_CHECKING([for Open MPI's version])
set dummy `printf '%s\n' '@%:@include <ompi_config.h>' \
    'doctor_is OMPI_MAJOR_VERSION OMPI_MINOR_VERSION OMPI_RELEASE_VERSION OPAL_ENABLE_DEBUG' |
    $CC $CPPFLAGS -E -P -x c - | sed -n 's/^ *doctor_is//p'`
doctor_series=$[]2.$[]3
doctor_openmpi_version=$doctor_series.$[]4
# A debug build lays its structures out differently. The loader picks the plugin by this name.
AS_IF([test "$[]5" = 1], [DOCTOR_LAYOUT=$doctor_series-debug], [DOCTOR_LAYOUT=$doctor_series])
AC_MSG_RESULT([$doctor_openmpi_version])
AS_CASE([$doctor_series], [4.1|5.0|6.0], [],
    [AC_MSG_ERROR([this is Open MPI $doctor_openmpi_version, and ompi-doctor supports 4.1, 5.0 and 6.0. Give --with-openmpi-install=DIR for one of those; Debian has one in libopenmpi-dev])])

# Open MPI's headers include these. A source tree may carry its own, under other names.
AS_IF([test -z "$with_openmpi_source"], [
    DOCTOR_NEED_FOR_OPENMPI([hwloc.h], [hwloc's headers are missing. Install libhwloc-dev])
    DOCTOR_NEED_FOR_OPENMPI([event.h], [libevent's headers are missing. Install libevent-dev])
])
AS_IF([test "$doctor_series" != 4.1],
    [DOCTOR_NEED_FOR_OPENMPI([pmix.h], [PMIx's headers are missing. Install libpmix-dev])])
DOCTOR_NEED_FOR_OPENMPI([ompi/mca/pml/pml.h],
    [Open MPI's internal headers do not compile; config.log says why. $doctor_headers_advice])
CPPFLAGS=$doctor_saved_CPPFLAGS

# ompi_doctor looks in ../lib from where it stands, so that an install can be moved.
AS_IF([test "$enable_install_in_openmpi" = yes],
    [doctor_loaderdir=$doctor_own_components
     test -n "$doctor_loaderdir" ||
        AC_MSG_ERROR([--enable-install-in-openmpi: cannot tell where $doctor_openmpi_origin keeps its components. Leave that option out, and use ompi_doctor env])],
    [doctor_loaderdir=`AS_DIRNAME(["$bindir"])`/lib/ompi-doctor])

# 6.0 keeps all but the MPI functions in libopen_mpi, and its ompi_info loads only that.
AS_IF([test "$doctor_series" = 6.0], [
    DOCTOR_LIBMPI_NAME=open_mpi
    doctor_libmpi_number=$doctor_libopen_mpi_number
    test -n "$doctor_libmpi_number" ||
        AC_MSG_ERROR([cannot find the libopen_mpi of $doctor_openmpi_origin. For Open MPI 6.0, give --with-openmpi-install=DIR or --with-openmpi-source=DIR])
])
# Every release has the number 40, and a build from Open MPI's git may have 0.
AC_SUBST([DOCTOR_LIBMPI], [lib$DOCTOR_LIBMPI_NAME.so.${doctor_libmpi_number:-40}])
AC_SUBST([DOCTOR_OMPI_CPPFLAGS], ["$DOCTOR_OMPI_CPPFLAGS -DDOCTOR_LIBMPI=$DOCTOR_LIBMPI"])
AC_SUBST([DOCTOR_LAYOUT])
AC_SUBST([doctor_loaderdir])
])

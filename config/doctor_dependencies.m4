# DOCTOR_NEED(HEADER, WHAT, PACKAGE): adds to $doctor_missing unless the C++ header compiles.
AC_DEFUN([DOCTOR_NEED], [
AC_CHECK_HEADER([$1], [], [doctor_missing="${doctor_missing:+$doctor_missing; }$2 is missing: install $3"], [ ])
])

# DOCTOR_CHECK_DEPENDENCIES(IF-MISSING): checks for all but Open MPI. IF-MISSING finds the cause in $doctor_missing.
# Sets DOCTOR_CPPFLAGS, DOCTOR_CFLAGS, DOCTOR_CXXFLAGS and DOCTOR_CXX_RUNTIME.
AC_DEFUN([DOCTOR_CHECK_DEPENDENCIES], [
doctor_missing=
AS_CASE([$host], [x86_64-*linux*|aarch64-*linux*], [], [doctor_missing="ompi-doctor runs on Linux, on x86-64 and AArch64"])

AC_LANG_PUSH([C++])
doctor_saved_CXXFLAGS=$CXXFLAGS
CXXFLAGS="$CXXFLAGS -std=gnu++17"
DOCTOR_NEED([charconv], [a C++17 compiler], [g++ 8 or later])
DOCTOR_NEED([nlohmann/json.hpp], [nlohmann/json], [nlohmann-json3-dev])
DOCTOR_NEED([fmt/args.h], [{fmt} 8 or later], [libfmt-dev])
DOCTOR_NEED([CLI/CLI.hpp], [CLI11], [libcli11-dev])
AC_CHECK_MEMBER([ucs_log_component_config_t.name], [doctor_ucx=yes],
    [doctor_ucx="no (needs the headers of UCX 1.10 or later: libucx-dev)"], [#include <ucs/debug/log_def.h>])
AC_CHECK_TYPE([struct fid_logging], [doctor_libfabric=yes],
    [doctor_libfabric="no (needs the headers of libfabric 1.16 or later: libfabric-dev)"], [#include <rdma/fi_ext.h>])
CXXFLAGS=$doctor_saved_CXXFLAGS
AC_LANG_POP([C++])

AC_MSG_CHECKING([for a static C++ runtime])
doctor_runtime=`$CXX -print-file-name=libstdc++.a`
AC_MSG_RESULT([$doctor_runtime])
test -f "$doctor_runtime" ||
    doctor_missing="${doctor_missing:+$doctor_missing; }libstdc++.a is missing: install g++ (on Red Hat, libstdc++-static)"

AS_IF([test -n "$doctor_missing"], [$1])

DOCTOR_CPPFLAGS=-D_GNU_SOURCE
test "$doctor_ucx" != yes || DOCTOR_CPPFLAGS="$DOCTOR_CPPFLAGS -DDOCTOR_WITH_UCX=1"
test "$doctor_libfabric" != yes || DOCTOR_CPPFLAGS="$DOCTOR_CPPFLAGS -DDOCTOR_WITH_LIBFABRIC=1"
DOCTOR_CFLAGS="-Wall -Wextra -Wno-missing-field-initializers -fvisibility=hidden -ffunction-sections -fdata-sections"
test "$enable_werror" != yes || DOCTOR_CFLAGS="$DOCTOR_CFLAGS -Werror"
AC_SUBST([DOCTOR_CPPFLAGS])
AC_SUBST([DOCTOR_CFLAGS])
AC_SUBST([DOCTOR_CXXFLAGS], ["$DOCTOR_CFLAGS -std=gnu++17"])
# libtool drops -static-libstdc++, so the plugin is linked as C and names the archive.
AC_SUBST([DOCTOR_CXX_RUNTIME], ["-Wl,$doctor_runtime -Wc,-static-libgcc"])
])

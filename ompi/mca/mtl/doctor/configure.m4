# Read by Open MPI's autogen.pl. The macros are in config/doctor_bundled.m4.
AC_DEFUN([MCA_ompi_mtl_doctor_COMPILE_MODE], [DOCTOR_COMPILE_MODE([$4])])
AC_DEFUN([MCA_ompi_mtl_doctor_CONFIG], [DOCTOR_COMPONENT([ompi/mca/mtl/doctor], [$1], [$2])])

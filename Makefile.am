ACLOCAL_AMFLAGS = -I config/m4 -I config

SUBDIRS = \
    opal/mca/common/doctor \
    ompi/mca/common/doctor \
    ompi/mca/hook/doctor \
    ompi/mca/mtl/doctor \
    ompi/mca/pml/doctor \
    ompi/tools/ompi_doctor \
    test

EXTRA_DIST = autogen.sh LICENSE README.md contrib docs

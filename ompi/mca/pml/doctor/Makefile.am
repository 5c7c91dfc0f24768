# One shared object holds all state. It appears under the other components' names as links.
include $(top_srcdir)/ompi/mca/common/doctor/component.am

doctor_plugin_LTLIBRARIES = mca_pml_doctor.la
mca_pml_doctor_la_SOURCES = pml_doctor_component.c
mca_pml_doctor_la_LIBADD = \
    $(top_builddir)/ompi/mca/hook/doctor/libdoctor_hook.la \
    $(top_builddir)/ompi/mca/mtl/doctor/libdoctor_mtl.la \
    $(top_builddir)/ompi/mca/common/doctor/libdoctor_common.la \
    $(top_builddir)/opal/mca/common/doctor/libdoctor_core.la
# nodelete: variables and saved pointers outlive the components.
mca_pml_doctor_la_LDFLAGS = -module -avoid-version -pthread \
    -Wl,--version-script=$(srcdir)/exports.map -Wl,--gc-sections -Wl,-z,nodelete -Wl,-z,now \
    $(DOCTOR_CXX_RUNTIME) -Wl,--push-state,--as-needed,-ldl,--pop-state $(DOCTOR_LIBMPI)
EXTRA_mca_pml_doctor_la_DEPENDENCIES = exports.map
EXTRA_DIST = exports.map

# On 4.1 the hook is early enough, and mpirun would load a backtrace component too.
install-data-hook:
	cd "$(DESTDIR)$(doctor_plugindir)" && rm -f mca_pml_doctor.la && \
	for name in hook mtl `test $(DOCTOR_SERIES) = 4.1 || echo backtrace`; do \
	    rm -f mca_$${name}_doctor.so && $(LN_S) mca_pml_doctor.so mca_$${name}_doctor.so || exit 1; \
	done

uninstall-hook:
	for name in pml hook mtl backtrace; do rm -f "$(DESTDIR)$(doctor_plugindir)/mca_$${name}_doctor.so"; done

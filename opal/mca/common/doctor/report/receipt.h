// How ranks tell `ompi_doctor run` that the plugin was "loaded", and that pml_doctor_expect was "judged".
#pragma once

namespace doctor {

// Names a folder, in which a rank makes a folder named after the event. It has this prefix so that
// launchers pass it to other hosts.
constexpr const char *receipt_variable = "OMPI_MCA_doctor_receipts";
// Where it cannot reach that folder, rank 0 writes this and the event to standard error, for the tool to remove.
constexpr const char *receipt_line = "Open MPI doctor receipt: ";

} // namespace doctor

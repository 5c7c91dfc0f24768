// How ranks tell `ompi_doctor run` that the plugin was "loaded", and that pml_doctor_expect was "judged".
#pragma once

namespace doctor {

// Names a folder, in which a rank makes a folder named after the event. It has this prefix so that
// launchers pass it to other hosts.
constexpr const char *receipt_variable = "OMPI_MCA_doctor_receipts";
// Set if the tool reads the job's standard error, which it does not do for every job.
constexpr const char *receipt_lines_variable = "OMPI_MCA_doctor_receipt_lines";
// Then a rank 0 that cannot reach the folder writes this and the event there, for the tool to remove.
constexpr const char *receipt_line = "Open MPI doctor receipt: ";
// The launcher's doctor makes the folder "explained" in the same way. If this is set, it sends its report as records.
constexpr const char *launcher_records_variable = "OMPI_MCA_doctor_receipt_records";

} // namespace doctor

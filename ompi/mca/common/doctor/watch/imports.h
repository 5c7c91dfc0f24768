// Redirects the functions that Open MPI's libraries and components import.
#pragma once

namespace doctor {

// Patches the imports of every such file that is loaded and was not seen before in this session.
void patch_new_imports();
void forget_patched_files();

} // namespace doctor

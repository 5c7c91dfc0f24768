// Redirects the functions that Open MPI's libraries and components import.
#pragma once

#include "watch/patches.h"
#include "watch/watch.h"

namespace doctor {

enum class Importers { all, components, opal }; // components: not libmpi or libopen-pal

struct ImportTap {
    const char *name;
    void *replacement;
    void **real; // receives the function that it stands for; null for one of libc, which the tap calls by name
    Lifetime lifetime;
    Importers importers = Importers::all;
};

// Forgets the taps and files of any earlier session.
void watch_imports(const Watch &watch);
void add_import_tap(const ImportTap &tap);
// Sets all added taps in each of Open MPI's files that is loaded and was not seen before in this session.
void patch_new_imports();
// Finds the missing functions of transports that are built into libmpi or libopen-pal. That is a look-up for each of
// their imports, so it waits until one of them is called.
void check_built_in_transports();
// Sets these taps alone, in the loaded files whose names start so.
void patch_imports_of(Choices files, std::initializer_list<ImportTap> taps);

} // namespace doctor

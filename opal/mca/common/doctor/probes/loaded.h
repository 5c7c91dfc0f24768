// The shared objects in this process, from the loader's own list.
#pragma once

#include <link.h>
#include <string_view>

namespace doctor {

struct Facts;

// A place in the loader's list, to which new files are appended.
class FileCursor {
public:
    // Visits each file that came since the last call, and after an unloading some older ones too. The visitor runs
    // under the loader's lock, so it must not throw.
    template <class Visit> void advance(Visit visit)
    {
        advance([](const dl_phdr_info &file, void *context) { (*static_cast<Visit *>(context))(file); }, &visit);
    }

private:
    void advance(void (*visit)(const dl_phdr_info &, void *), void *context);

    unsigned long long files_ = 0;
    unsigned long long unloadings_ = 0;
};

// As probe_loaded_libraries, for facts that already hold those before the cursor.
void probe_new_libraries(Facts &facts, FileCursor &cursor);

// The file that holds an address: empty for the program itself, null if none does.
// Takes no lock, so a signal handler may call it.
const char *object_at(const void *address);

// The path of the loaded library with that name ("libucs"), or null.
const char *loaded_path(std::string_view name);

// Looks a symbol up in a loaded file and its dependencies; a null path stands for the global scope.
// Unlike RTLD_DEFAULT, this never pins the library that has it.
void *symbol_in(const char *path, const char *symbol);
// The same by the library's name. Null if it is not loaded.
void *library_symbol(std::string_view name, const char *symbol);

template <class Function> Function *library_function(std::string_view name, const char *symbol)
{
    return reinterpret_cast<Function *>(library_symbol(name, symbol));
}

} // namespace doctor

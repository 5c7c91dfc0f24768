#include "probes/loaded.h"

#include "facts/queries.h"
#include "probes/probes.h"

#include <cstring>
#include <dlfcn.h>
#include <link.h>

namespace doctor {
namespace {

// "libucp" for "/usr/lib/libucp.so.0".
std::string_view library_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash != nullptr ? slash + 1 : path;
    return {file, static_cast<size_t>(strchrnul(file, '.') - file)};
}

bool is_of_note(std::string_view name)
{
    return starts_with_any(name, {"libuct_", "libucm_"}) ||
           is_one_of(name, {"libmpi",    "libopen-pal", "libopen-rte", "libpmix",  "libucp",   "libuct",      "libucs",
                            "libfabric", "libpsm2",     "libibverbs",  "libhwloc", "libhcoll", "libucc",      "libcuda",
                            "libcudart", "libamdhip64", "libjvm",      "libjulia", "libmpich", "libmpi_mpifh"});
}

std::string version_of(const Library &library)
{
    if (library.name == "libucp") {
        const auto version =
            reinterpret_cast<const char *(*) ()>(symbol_in(library.path.c_str(), "ucp_get_version_string"));
        return version != nullptr ? version() : "";
    }
    if (library.name == "libfabric") {
        const auto version = reinterpret_cast<unsigned (*)()>(symbol_in(library.path.c_str(), "fi_version"));
        return version != nullptr ? std::to_string(version() >> 16U) + "." + std::to_string(version() & 0xffffU) : "";
    }
    if (library.name == "libpmix") {
        const auto version = reinterpret_cast<const char *(*) ()>(symbol_in(library.path.c_str(), "PMIx_Get_version"));
        return version != nullptr ? before(between(version(), "PMIx ", ""), " ") : "";
    }
    return "";
}

// An exception must not pass through dl_iterate_phdr, which holds the loader's lock; so only pointers are
// gathered under it.
struct Paths {
    const char *path[1024];
    size_t count = 0;

    explicit Paths(FileCursor &cursor)
    {
        cursor.advance([this](const dl_phdr_info &file) {
            if (count < std::size(path)) {
                path[count++] = file.dlpi_name;
            }
        });
    }
    const char *const *begin() const { return path; }
    const char *const *end() const { return path + count; }
};

// Not by dladdr, which reads every symbol of the file.
bool lies_in(const char *path, const void *address)
{
    bool is_inside = false;
    FileCursor().advance([&](const dl_phdr_info &file) {
        const ElfW(Addr) offset = reinterpret_cast<ElfW(Addr)>(address) - file.dlpi_addr;
        if (strcmp(file.dlpi_name, path) == 0) {
            is_inside = std::any_of(file.dlpi_phdr, file.dlpi_phdr + file.dlpi_phnum, [&](const ElfW(Phdr) & segment) {
                return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
            });
        }
    });
    return is_inside;
}

} // namespace

void FileCursor::advance(void (*visit)(const dl_phdr_info &, void *), void *context)
{
    struct Walk {
        FileCursor before, after;
        void (*visit)(const dl_phdr_info &, void *);
        void *context;
    } walk{*this, {}, visit, context};
    dl_iterate_phdr(
        [](dl_phdr_info *file, size_t /*size*/, void *state) {
            auto &[before, after, visitor, its_context] = *static_cast<Walk *>(state);
            after.unloadings_ = file->dlpi_subs;
            // Each unloading may have moved the new files up by one.
            if (after.files_++ + (after.unloadings_ - before.unloadings_) >= before.files_) {
                visitor(*file, its_context);
            }
            return 0;
        },
        &walk);
    *this = walk.after;
}

const char *object_at(const void *address)
{
    // An object spans from its base to a little past its dynamic section, which follows its code.
    const auto target = reinterpret_cast<ElfW(Addr)>(address);
    const link_map *best = nullptr;
    for (const link_map *object = _r_debug.r_map; object != nullptr; object = object->l_next) {
        if (object->l_addr <= target && (best == nullptr || object->l_addr > best->l_addr)) {
            best = object;
        }
    }
    return best != nullptr && target < reinterpret_cast<ElfW(Addr)>(best->l_ld) ? best->l_name : nullptr;
}

const char *loaded_path(std::string_view name)
{
    FileCursor start;
    const Paths paths(start);
    const auto *found = find_in(paths, [&](const char *path) { return library_name(path) == name; });
    return found != nullptr ? *found : nullptr;
}

void *symbol_in(const char *path, const char *symbol)
{
    // The global scope comes first, since UCX hooks dlopen and goes through every loaded file on each call.
    static void *const global_scope = dlopen(nullptr, RTLD_LAZY);
    void *address = global_scope != nullptr ? dlsym(global_scope, symbol) : nullptr;
    if (path != nullptr && (address == nullptr || !lies_in(path, address))) {
        void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        address = handle != nullptr ? dlsym(handle, symbol) : nullptr;
        if (handle != nullptr) {
            dlclose(handle);
        }
    }
    dlerror();
    return address;
}

void *library_symbol(std::string_view name, const char *symbol)
{
    const char *path = loaded_path(name);
    return path != nullptr ? symbol_in(path, symbol) : nullptr;
}

void probe_loaded_libraries(Facts &facts)
{
    FileCursor start;
    probe_new_libraries(facts, start);
}

void probe_new_libraries(Facts &facts, FileCursor &cursor)
{
    for (const char *path : Paths(cursor)) {
        const std::string_view file = library_name(path);
        const std::string_view name = file == "MPI" && contains(path, "/mpi4py/") ? "mpi4py" : file;
        const bool known = (name != "mpi4py" && !(starts_with(name, "lib") && is_of_note(name))) ||
                           any_in(facts.libraries, [&](const Library &library) { return library.path == path; });
        if (!known) {
            Library library{std::string(name), path, ""};
            library.version = version_of(library);
            facts.libraries.push_back(library);
        }
    }
}

} // namespace doctor

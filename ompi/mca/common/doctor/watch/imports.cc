// Open MPI has no callback for its logs, so the doctor stands in the global offset table of each file that
// writes them. Every file is scanned once. The same scan finds functions that no loaded library provides.
#include "watch/imports.h"

#include "probes/loaded.h"
#include "session.h"
#include "speak/examine.h"
#include "watch/patches.h"
#include "watch/taps.h"

#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr size_t most_missing = 16;

#if defined(__aarch64__)
constexpr unsigned jump_slot = R_AARCH64_JUMP_SLOT;
constexpr unsigned data_slot = R_AARCH64_GLOB_DAT;
// A lazy stub expects its slot's address in a register, so it cannot be called as a function.
constexpr bool can_call_lazy_stub = false;
#else
constexpr unsigned jump_slot = R_X86_64_JUMP_SLOT;
constexpr unsigned data_slot = R_X86_64_GLOB_DAT;
constexpr bool can_call_lazy_stub = true;
#endif

struct NewFiles {
    std::array<dl_phdr_info, 64> files{};
    size_t count = 0;
};

std::array<unsigned long long, 256> seen;
size_t seen_count = 0;

bool writes_logs_of_note(std::string_view file)
{
    if (starts_with(file, "mca_")) {
        return starts_with_any(file.substr(4), {"pml_", "mtl_", "btl_", "bml_", "osc_", "smsc_", "pmix_ext",
                                                "coll_hcoll", "coll_ucc"}) &&
               !contains(file, "_doctor.");
    }
    return starts_with(file, "lib") &&
           starts_with_any(file.substr(3), {"mpi.", "open-pal.", "mca_common_", "open-palmca_common_"});
}

int collect(dl_phdr_info *file, size_t /*size*/, void *context)
{
    auto &found = *static_cast<NewFiles *>(context);
    const char *slash = strrchr(file->dlpi_name, '/');
    const std::string_view name = slash != nullptr ? slash + 1 : "";
    if (!writes_logs_of_note(name)) {
        return 0;
    }
    const unsigned long long key = hash_text(name) ^ file->dlpi_addr;
    if (std::count(seen.begin(), seen.begin() + seen_count, key) == 0 && seen_count < seen.size() &&
        found.count < found.files.size()) {
        seen[seen_count++] = key;
        found.files[found.count++] = *file;
    }
    return 0;
}

template <class T> T *at(ElfW(Addr) address)
{
    return reinterpret_cast<T *>(address);
}

// No function of UCX or libfabric takes more arguments than these, or a floating-point one.
using AnyFunction = long(long, long, long, long, long, long, long, long);

long call_missing(int index, AnyFunction *lazy_stub, long a, long b, long c, long d, long e, long f, long g, long h)
{
    Failure failure{FailureKind::missing_symbol};
    guarded([&] {
        const std::string &symbol = session().facts.missing_imports.at(static_cast<size_t>(index)).symbol;
        // A library that was loaded since may have brought it.
        failure.what = symbol_in(nullptr, symbol.c_str()) == nullptr ? symbol : "";
    });
    if (!failure.what.empty()) {
        fail(std::move(failure));
    }
    return lazy_stub(a, b, c, d, e, f, g, h);
}

class ImportScan {
public:
    explicit ImportScan(const dl_phdr_info &file) : file_(file)
    {
        const auto page = static_cast<ElfW(Addr)>(getpagesize());
        for (int i = 0; i < file.dlpi_phnum; i++) {
            const ElfW(Phdr) &segment = file.dlpi_phdr[i];
            const ElfW(Addr) start = file.dlpi_addr + segment.p_vaddr;
            if (segment.p_type == PT_DYNAMIC) {
                dynamic_ = at<const ElfW(Dyn)>(start);
            } else if (segment.p_type == PT_GNU_RELRO) {
                protected_start_ = start / page * page;
                protected_end_ = (start + segment.p_memsz) / page * page;
            }
        }
    }
    ImportScan(const ImportScan &) = delete;
    ImportScan &operator=(const ImportScan &) = delete;

    ~ImportScan()
    {
        if (own_scope_ != nullptr) {
            dlclose(own_scope_);
        }
        dlerror();
    }

    void run()
    {
        const PatchBatch batch;
        scan(entry(DT_JMPREL), 0, entry(DT_PLTRELSZ));
        // A file built with -fno-plt has its calls here, after the relocations that name no symbol.
        scan(entry(DT_RELA), entry(DT_RELACOUNT), entry(DT_RELASZ));
    }

private:
    ElfW(Addr) entry(ElfW(Sxword) tag) const
    {
        for (const ElfW(Dyn) *item = dynamic_; item != nullptr && item->d_tag != DT_NULL; item++) {
            if (item->d_tag == tag) {
                return item->d_un.d_ptr;
            }
        }
        return 0;
    }

    void scan(ElfW(Addr) table, size_t first, size_t bytes)
    {
        const auto *symbols = at<const ElfW(Sym)>(entry(DT_SYMTAB));
        const char *names = at<const char>(entry(DT_STRTAB));
        // Reading the names is most of the cost, and most of a file's slots are for its own symbols.
        const bool defines_logs = contains(file_.dlpi_name, "/libopen-pal.");
        for (size_t i = first; table != 0 && i < bytes / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) &relocation = at<const ElfW(Rela)>(table)[i];
            const auto type = ELF64_R_TYPE(relocation.r_info);
            if (type != jump_slot && type != data_slot) {
                continue;
            }
            const ElfW(Sym) &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
            if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT && (symbol.st_shndx == SHN_UNDEF || defines_logs)) {
                const bool required =
                    type == jump_slot && symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_WEAK;
                visit(names + symbol.st_name, file_.dlpi_addr + relocation.r_offset, required);
            }
        }
    }

    void visit(const char *name, ElfW(Addr) slot, bool required)
    {
        const bool read_only = slot >= protected_start_ && slot < protected_end_;
        const bool of_transport = (name[0] == 'u' && name[1] == 'c' && name[2] != '\0' && name[3] == '_') ||
                                  (name[0] == 'f' && name[1] == 'i' && name[2] == '_') ||
                                  (name[0] == 'p' && strncmp(name, "psm2_", 5) == 0);
        const ImportTap *tap = name[0] == 'o' || name[0] == 'm' || of_transport ? find_import_tap(name) : nullptr;
        // A protected slot was bound when the file was loaded, so its symbol exists.
        if (tap == nullptr && (!of_transport || !required || read_only)) {
            return;
        }
        void *real = resolve(name);
        if (real == nullptr && required) {
            note_missing(name, at<void>(slot));
        } else if (real != nullptr && tap != nullptr) {
            *tap->real = real;
            patch(at<void>(slot), tap->replacement, tap->lifetime);
        }
    }

    // In the loader's order.
    void *resolve(const char *name)
    {
        void *address = symbol_in(nullptr, name);
        if (address == nullptr && own_scope_ == nullptr) {
            own_scope_ = dlopen(file_.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
        }
        return address == nullptr && own_scope_ != nullptr ? dlsym(own_scope_, name) : address;
    }

    void note_missing(const char *name, void *slot) const
    {
        std::vector<MissingImport> &missing = session().facts.missing_imports;
        if (missing.size() == most_missing || own_scope_ == nullptr) {
            return;
        }
        missing.push_back({name, file_.dlpi_name});
        if (can_call_lazy_stub) {
            Interposer<AnyFunction>::wrap(slot, static_cast<int>(missing.size()) - 1, call_missing, Lifetime::session);
        }
    }

    const dl_phdr_info &file_;
    const ElfW(Dyn) *dynamic_ = nullptr;
    ElfW(Addr) protected_start_ = 0;
    ElfW(Addr) protected_end_ = 0;
    void *own_scope_ = nullptr;
};

} // namespace

void patch_new_imports()
{
    NewFiles found;
    dl_iterate_phdr(collect, &found);
    for (size_t i = 0; i < found.count; i++) {
        ImportScan(found.files[i]).run();
    }
}

void forget_patched_files()
{
    seen_count = 0;
}

} // namespace doctor

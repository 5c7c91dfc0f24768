#include "watch/patches.h"

#include <cstdint>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace doctor {
namespace {

struct Patch {
    void **slot;
    void *original;
    void *replacement;
    Lifetime lifetime;
};

// Fixed, so that undoing cannot fail for want of memory. Only the thread that starts or ends MPI comes here.
std::array<Patch, 512> patches;
size_t patch_count = 0;

enum class Memory { outside_any_file, writable, read_only };

struct Lookup {
    uintptr_t address;
    Memory memory;
};

int find_memory(dl_phdr_info *file, size_t /*size*/, void *context)
{
    auto &lookup = *static_cast<Lookup *>(context);
    // No library of Open MPI is near this large, so nearly every other file is passed over at once.
    if (lookup.address - file->dlpi_addr > uintptr_t{1} << 30U) {
        return 0;
    }
    const auto page = static_cast<uintptr_t>(getpagesize());
    bool is_protected = false;
    for (int i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) &segment = file->dlpi_phdr[i];
        const uintptr_t start = file->dlpi_addr + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && lookup.address - start < segment.p_memsz) {
            lookup.memory = Memory::writable;
            is_protected = is_protected || (segment.p_flags & PF_W) == 0;
        } else if (segment.p_type == PT_GNU_RELRO) {
            is_protected = is_protected || (lookup.address >= start / page * page &&
                                            lookup.address < (start + segment.p_memsz) / page * page);
        }
    }
    lookup.memory = lookup.memory == Memory::writable && is_protected ? Memory::read_only : lookup.memory;
    return static_cast<int>(lookup.memory != Memory::outside_any_file);
}

// Slots come file by file, so the last file is tried first, unless something has been unloaded since.
int find_memory_quickly(dl_phdr_info *file, size_t size, void *context)
{
    static dl_phdr_info last_file{};
    const bool is_first_file = file->dlpi_name[0] == '\0';
    if (is_first_file && last_file.dlpi_subs == file->dlpi_subs && find_memory(&last_file, size, context) != 0) {
        return 1;
    }
    const int found = find_memory(file, size, context);
    if (found != 0) {
        last_file = *file;
    }
    return found;
}

// Changes the slot only if it still exists and still holds `expected`.
bool exchange_slot(const Patch &patch, void *expected, void *value)
{
    Lookup lookup{reinterpret_cast<uintptr_t>(patch.slot), Memory::outside_any_file};
    dl_iterate_phdr(find_memory_quickly, &lookup);
    if ((lookup.memory == Memory::outside_any_file && patch.lifetime != Lifetime::call) || *patch.slot != expected) {
        return false;
    }
    const auto page_size = static_cast<size_t>(getpagesize());
    char *page = reinterpret_cast<char *>(patch.slot) - lookup.address % page_size;
    if (lookup.memory == Memory::read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    __atomic_store_n(patch.slot, value, __ATOMIC_RELEASE);
    if (lookup.memory == Memory::read_only) {
        mprotect(page, page_size, PROT_READ);
    }
    return true;
}

template <class Test> void undo_where(Test chosen)
{
    for (size_t i = patch_count; i-- > 0;) {
        if (chosen(patches[i])) {
            exchange_slot(patches[i], patches[i].replacement, patches[i].original);
            patches[i] = patches[--patch_count];
        }
    }
}

} // namespace

void patch(void *slot, void *replacement, Lifetime lifetime)
{
    auto **pointer = static_cast<void **>(slot);
    const Patch record{pointer, *pointer, replacement, lifetime};
    if (record.original != replacement && patch_count < patches.size() &&
        exchange_slot(record, record.original, replacement)) {
        patches[patch_count++] = record;
    }
}

void undo_patches(Lifetime lifetime)
{
    undo_where([&](const Patch &patch) { return patch.lifetime == lifetime; });
}

void undo_patch(void *slot)
{
    undo_where([&](const Patch &patch) { return patch.slot == slot; });
}

} // namespace doctor

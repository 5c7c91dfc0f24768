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
    bool read_only;
    bool mapped;
};

// Fixed, so that undoing cannot fail for want of memory. Only the thread that starts or ends MPI comes here.
std::array<Patch, 512> patches;
size_t patch_count = 0;

bool write_slot(const Patch &patch, void *value)
{
    const auto page_size = static_cast<size_t>(getpagesize());
    char *page = reinterpret_cast<char *>(patch.slot) - reinterpret_cast<uintptr_t>(patch.slot) % page_size;
    if (patch.read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    __atomic_store_n(patch.slot, value, __ATOMIC_RELEASE);
    if (patch.read_only) {
        mprotect(page, page_size, PROT_READ);
    }
    return true;
}

int mark_mapped(dl_phdr_info *object, size_t /*size*/, void * /*context*/)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) &segment = object->dlpi_phdr[i];
        for (size_t p = 0; segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 && p < patch_count; p++) {
            const uintptr_t offset = reinterpret_cast<uintptr_t>(patches[p].slot) - object->dlpi_addr - segment.p_vaddr;
            patches[p].mapped = patches[p].mapped || offset < segment.p_memsz;
        }
    }
    return 0;
}

template <class Test> void undo_where(Test chosen)
{
    for (size_t i = patch_count; i-- > 0;) {
        const Patch &patch = patches[i];
        if (chosen(patch)) {
            if (patch.mapped && *patch.slot == patch.replacement) {
                write_slot(patch, patch.original);
            }
            patches[i] = patches[--patch_count];
        }
    }
}

} // namespace

void patch(void *slot, void *replacement, Lifetime lifetime, bool read_only)
{
    auto **pointer = static_cast<void **>(slot);
    const Patch record{pointer, *pointer, replacement, lifetime, read_only, true};
    if (*pointer != replacement && patch_count < patches.size() && write_slot(record, replacement)) {
        patches[patch_count++] = record;
    }
}

void undo_patches(Lifetime lifetime)
{
    for (size_t i = 0; i < patch_count; i++) {
        patches[i].mapped = lifetime == Lifetime::call;
    }
    if (lifetime != Lifetime::call) {
        dl_iterate_phdr(mark_mapped, nullptr);
    }
    undo_where([&](const Patch &patch) { return patch.lifetime == lifetime; });
}

void undo_patch(void *slot)
{
    for (size_t i = 0; i < patch_count; i++) {
        patches[i].mapped = true;
    }
    undo_where([&](const Patch &patch) { return patch.slot == slot; });
}

} // namespace doctor

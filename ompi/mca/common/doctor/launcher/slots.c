/* The launcher has no callbacks, so the doctor stands in the import slots of its libraries. */
#include "launcher/launcher.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__aarch64__)
enum { JUMP_SLOT = R_AARCH64_JUMP_SLOT, DATA_SLOT = R_AARCH64_GLOB_DAT };
#else
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, DATA_SLOT = R_X86_64_GLOB_DAT };
#endif

struct search {
    const char *part_of_name;
    const struct doctor_tap *taps;
    size_t count;
    int found;
};

struct file {
    ElfW(Addr) base;
    ElfW(Addr) sealed_start; /* the pages that the loader has made read-only */
    ElfW(Addr) sealed_end;
    ElfW(Addr) tags[DT_JMPREL + 1];
};

static const void *table(const struct file *file, int tag)
{
    /* Where the dynamic section is read-only, the loader has not added the base. */
    return (const void *) (file->tags[tag] + (file->tags[tag] < file->base ? file->base : 0));
}

static bool fill(const struct file *file, ElfW(Addr) slot, void *value)
{
    const size_t page_size = (size_t) getpagesize();
    void *page = (void *) (slot & ~(page_size - 1));
    const bool is_sealed = slot >= file->sealed_start && slot < file->sealed_end;
    if (is_sealed && 0 != mprotect(page, page_size, PROT_READ | PROT_WRITE)) {
        return false;
    }
    *(void **) slot = value;
    if (is_sealed) {
        mprotect(page, page_size, PROT_READ);
    }
    return true;
}

static void scan(const struct file *file, int tag, int size_tag, struct search *search)
{
    const ElfW(Rela) *entries = table(file, tag);
    const ElfW(Sym) *symbols = table(file, DT_SYMTAB);
    const char *names = table(file, DT_STRTAB);
    for (size_t i = 0; i < file->tags[size_tag] / sizeof *entries; i++) {
        if (JUMP_SLOT != ELF64_R_TYPE(entries[i].r_info) && DATA_SLOT != ELF64_R_TYPE(entries[i].r_info)) {
            continue;
        }
        const char *name = names + symbols[ELF64_R_SYM(entries[i].r_info)].st_name;
        for (const struct doctor_tap *tap = search->taps; tap < search->taps + search->count; tap++) {
            if (name[0] == tap->name[0] && 0 == strcmp(name, tap->name)) {
                search->found += fill(file, file->base + entries[i].r_offset, tap->replacement);
            }
        }
    }
}

static int visit(struct dl_phdr_info *loaded, size_t size, void *context)
{
    struct search *search = context;
    /* The program itself has no name here. */
    const char *name = '\0' == loaded->dlpi_name[0] ? "mpirun" : basename(loaded->dlpi_name);
    (void) size;
    if (NULL == strstr(name, search->part_of_name) || NULL != strstr(name, "_doctor")) {
        return 0;
    }
    const ElfW(Addr) whole_pages = ~((ElfW(Addr)) getpagesize() - 1);
    struct file file = {.base = loaded->dlpi_addr};
    for (const ElfW(Phdr) *part = loaded->dlpi_phdr; part < loaded->dlpi_phdr + loaded->dlpi_phnum; part++) {
        if (PT_GNU_RELRO == part->p_type) {
            file.sealed_start = (file.base + part->p_vaddr) & whole_pages;
            file.sealed_end = (file.base + part->p_vaddr + part->p_memsz) & whole_pages;
        }
        const ElfW(Dyn) *entry = (const ElfW(Dyn) *) (file.base + part->p_vaddr);
        for (; PT_DYNAMIC == part->p_type && DT_NULL != entry->d_tag; entry++) {
            if ((size_t) entry->d_tag < DOCTOR_COUNT(file.tags)) {
                file.tags[entry->d_tag] = entry->d_un.d_val;
            }
        }
    }
    scan(&file, DT_JMPREL, DT_PLTRELSZ, search);
    scan(&file, DT_RELA, DT_RELASZ, search);
    return 0;
}

int doctor_set_taps(const char *part_of_name, const struct doctor_tap *taps, size_t count)
{
    struct search search = {part_of_name, taps, count, 0};
    dl_iterate_phdr(visit, &search);
    return search.found;
}

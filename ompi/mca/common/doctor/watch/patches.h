// Replaces function pointers inside Open MPI, and puts them back.
#pragma once

#include <array>
#include <cstddef>
#include <link.h>
#include <utility>

namespace doctor {

enum class Lifetime {
    call,    // undone by the caller, before its memory can be freed
    init,    // until the end of MPI_Init
    session, // a cold hook, until MPI ends
};

// The slot may be one that the loader protected after relocation: an import, or a const component.
void patch(void *slot, void *replacement, Lifetime lifetime);
// Skips slots whose library has been unloaded, and slots that someone else has changed since.
void undo_patches(Lifetime lifetime);
// For a slot whose library is known to be loaded.
void undo_patch(void *slot);
// The same, but returns false and leaves the patch if the slot is a protected one.
bool undo_unless_protected(void *slot);

// Spares the next patches the search for their file.
void expect_patches_in(const dl_phdr_info &file);

// While one exists, neighbouring patches share one change of their page's protection.
class PatchBatch {
public:
    PatchBatch();
    PatchBatch(const PatchBatch &) = delete;
    PatchBatch &operator=(const PatchBatch &) = delete;
    ~PatchBatch();
};

// A function pointer has no room for a context, so each wrapped slot gets a function of its own from a
// fixed pool. When the pool is used up, further slots go unwatched.
template <class Signature> class Interposer;

template <class Result, class... Arguments> class Interposer<Result(Arguments...)> {
public:
    using Function = Result (*)(Arguments...);
    using Handler = Result (*)(int tag, Function original, Arguments...);

    static void wrap(void *slot, int tag, Handler handler, Lifetime lifetime, bool even_if_empty = false)
    {
        install({slot, nullptr, handler, tag, false}, lifetime, even_if_empty);
    }

    // The slot is restored as the first call enters, so that no copy of it outlives the doctor's watch. A protected
    // one, which costs two system calls, only passes later calls on, and is restored with the others after MPI_Init.
    static void wrap_once(void *slot, int tag, Handler handler, bool even_if_empty = false)
    {
        install({slot, nullptr, handler, tag, true}, Lifetime::init, even_if_empty);
    }

private:
    static constexpr size_t pool_size = 64;

    struct Entry {
        void *slot;
        Function original;
        Handler handler;
        int tag;
        bool once;
        bool is_spent = false;
    };

    static void install(Entry entry, Lifetime lifetime, bool even_if_empty)
    {
        if (entry.slot == nullptr) {
            return;
        }
        entry.original = *static_cast<Function *>(entry.slot);
        size_t index = 0;
        while (index < used && entries[index].slot != entry.slot) {
            index++;
        }
        const Function stand_in = thunk_at(index, std::make_index_sequence<pool_size>());
        if (stand_in == nullptr || (entry.original == nullptr && !even_if_empty) || entry.original == stand_in) {
            return;
        }
        used += index == used ? 1 : 0;
        entries[index] = entry;
        patch(entry.slot, reinterpret_cast<void *>(stand_in), lifetime);
    }

    [[gnu::noinline]] static Result enter(Entry &entry, Arguments... arguments)
    {
        if (entry.is_spent) {
            return entry.original(arguments...);
        }
        if (entry.once) {
            entry.is_spent = !undo_unless_protected(entry.slot);
        }
        return entry.handler(entry.tag, entry.original, arguments...);
    }

    template <size_t Index> static Result thunk(Arguments... arguments) { return enter(entries[Index], arguments...); }

    // Not a table, whose entries the loader would relocate in every rank, even with the doctor disabled.
    template <size_t... Index> static Function thunk_at(size_t index, std::index_sequence<Index...> /*all*/)
    {
        Function found = nullptr;
        (void) ((index == Index && (found = thunk<Index>, true)) || ...);
        return found;
    }

    static inline std::array<Entry, pool_size> entries{};
    static inline size_t used = 0;
};

} // namespace doctor

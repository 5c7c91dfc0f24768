#include "guest/call_stack.h"

#include "probes/loaded.h"

#include <unwind.h>

namespace doctor {
namespace {

constexpr size_t most_files = 10;

bool is_doctor(const char *path)
{
    return path != nullptr && contains(path, "_doctor.so");
}

} // namespace

bool is_libc(const char *path)
{
    return path != nullptr && contains_any(path, {"/libc.", "/libc-", "/libpthread"});
}

bool is_of_mpi_stack(const char *path)
{
    return path != nullptr && contains_any(path, {"/mca_", "/libmca_", "/libmpi.", "/libopen_mpi.", "/libopen-pal",
                                                  "/libuc", "/libfabric", "/libpsm", "/libibverbs", "/libmlx"});
}

void CallStack::take()
{
    walk(nullptr);
}

void CallStack::take_from(const void *instruction)
{
    addresses_[count_++] = instruction;
    // After a call through a wild pointer there is nothing to unwind by.
    if (object_at(instruction) != nullptr) {
        walk(instruction);
    }
}

void CallStack::walk(const void *from)
{
    struct Walk {
        CallStack &stack;
        const void *awaited;
        size_t steps;
    } walk{*this, from, 0};
    _Unwind_Backtrace(
        [](_Unwind_Context *context, void *argument) {
            auto &[stack, awaited, steps] = *static_cast<Walk *>(argument);
            int was_interrupted = 0;
            const auto *address = reinterpret_cast<const void *>(_Unwind_GetIPInfo(context, &was_interrupted));
            stack.is_in_signal_handler_ = stack.is_in_signal_handler_ || was_interrupted != 0;
            if (awaited == nullptr && address != nullptr) {
                stack.addresses_[stack.count_++] = address;
            }
            awaited = address == awaited ? nullptr : awaited;
            return ++steps + 1 < stack.addresses_.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &walk);
}

const char *CallStack::caller() const
{
    for (size_t i = 0; i < count_; i++) {
        if (const char *path = object_at(addresses_[i]); !is_libc(path) && !is_doctor(path)) {
            return path;
        }
    }
    return nullptr;
}

Strings CallStack::files() const
{
    const std::string program = "(program)";
    Strings names;
    for (size_t i = 0; i < count_ && names.size() < most_files && !has(names, program); i++) {
        const char *path = object_at(addresses_[i]);
        const std::string name = path == nullptr ? "?" : (*path == '\0' ? program : base_name(path));
        if (!is_doctor(path) && (names.empty() || names.back() != name)) {
            names.push_back(name);
        }
    }
    return names;
}

} // namespace doctor

// Replacing function pointers, and putting them back.
#include "watch/patches.h"

#include <cerrno>
#include <unistd.h>

#include "unit/unit.h"

namespace doctor {
namespace {

int one()
{
    return 1;
}

int two()
{
    return 2;
}

int tenfold(int tag, int (*original)())
{
    return 10 * original() + tag;
}

using Slots = Interposer<int()>;
int (*writable[70])();
// The loader protects these after relocating them, as it does a const component.
int (*const protected_slots[])() = {one, two};

int call(int (*const *slot)())
{
    return (*static_cast<int (*const volatile *)()>(slot))();
}

void *slot_at(size_t index)
{
    return const_cast<int (**)()>(&protected_slots[index]);
}

bool is_protected(void *slot)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], slot, 1), 1);
    const bool refused = read(ends[0], slot, 1) < 0 && errno == EFAULT;
    close(ends[0]);
    close(ends[1]);
    return refused;
}

void a_protected_page_is_writable_only_within_a_batch(void ** /*state*/)
{
    assert_true(is_protected(slot_at(0)));
    {
        const PatchBatch batch;
        Slots::wrap_once(slot_at(0), 3, tenfold);
        Slots::wrap(slot_at(1), 4, tenfold, Lifetime::init);
        assert_false(is_protected(slot_at(0)));
    }
    assert_true(is_protected(slot_at(0)));
    assert_int_equal(call(&protected_slots[0]), 13);
    assert_int_equal(call(&protected_slots[0]), 1);
    assert_int_equal(call(&protected_slots[1]), 24);
    undo_patches(Lifetime::init);
    assert_int_equal(call(&protected_slots[1]), 2);
    assert_true(is_protected(slot_at(1)));
}

// As when a component is unloaded unasked, and the next one is loaded at its address.
void a_reused_address_gets_its_own_function_back(void ** /*state*/)
{
    writable[0] = one;
    Slots::wrap_once(&writable[0], 0, tenfold);
    writable[0] = two;
    Slots::wrap_once(&writable[0], 0, tenfold);
    assert_int_equal(call(&writable[0]), 20);
    assert_int_equal(call(&writable[0]), 2);
}

void anothers_change_is_left_alone(void ** /*state*/)
{
    writable[0] = one;
    Slots::wrap(&writable[0], 0, tenfold, Lifetime::init);
    writable[0] = two;
    undo_patches(Lifetime::init);
    assert_int_equal(call(&writable[0]), 2);
}

void slots_past_the_pool_go_unwatched(void ** /*state*/)
{
    for (auto &slot : writable) {
        slot = one;
        Slots::wrap(&slot, 5, tenfold, Lifetime::session);
    }
    assert_int_equal(call(&writable[60]), 15);
    assert_int_equal(call(&writable[69]), 1);
    undo_patches(Lifetime::session);
    assert_int_equal(call(&writable[60]), 1);
}

} // namespace
} // namespace doctor

int main()
{
    using namespace doctor;
    const CMUnitTest tests[] = {cmocka_unit_test(a_protected_page_is_writable_only_within_a_batch),
                                cmocka_unit_test(a_reused_address_gets_its_own_function_back),
                                cmocka_unit_test(anothers_change_is_left_alone),
                                cmocka_unit_test(slots_past_the_pool_go_unwatched)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

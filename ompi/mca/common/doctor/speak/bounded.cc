#include "speak/bounded.h"

#include "session.h"

#include <fcntl.h>
#include <memory>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr int descriptors_needed = 3;
constexpr size_t crash_arena_size = size_t{1} << 20U;

constexpr size_t reserve_size = size_t{4} << 20U;

std::atomic<char *> reserve{nullptr};
std::atomic<size_t> reserve_used{0};
bool crash_mode = false;
thread_local bool is_worker = false;

struct Task {
    std::function<void()> work;
    std::atomic<bool> over{false};
    bool finished = false;

    void run()
    {
        try {
            work();
            finished = true;
        } catch (const std::exception &) {
            finished = false;
        }
        over = true;
    }
};

void *run_task(void *argument)
{
    const std::unique_ptr<std::shared_ptr<Task>> task(static_cast<std::shared_ptr<Task> *>(argument));
    is_worker = true;
    (*task)->run();
    return nullptr;
}

// Never freed: the copy lives for a moment.
void *take_from_arena(size_t size)
{
    static char *next = nullptr;
    static size_t left = 0;
    size = (size + 15) / 16 * 16;
    if (size > left) {
        left = std::max(size, crash_arena_size);
        next = static_cast<char *>(mmap(nullptr, left, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        if (next == MAP_FAILED) {
            _exit(1);
        }
    }
    left -= size;
    return std::exchange(next, next + size);
}

// Never freed either: once the reserve is touched, the doctor finishes what it is doing and stops.
void *take_from_reserve(size_t size)
{
    session().facts_were_lost = true;
    size = (size + 16) / 16 * 16;
    const size_t start = reserve != nullptr && size < reserve_size ? reserve_used.fetch_add(size) : reserve_size;
    if (start + size > reserve_size) {
        throw std::bad_alloc();
    }
    return reserve + start;
}

bool is_from_reserve(const void *memory)
{
    const auto start = reinterpret_cast<uintptr_t>(reserve.load());
    return start != 0 && reinterpret_cast<uintptr_t>(memory) - start < reserve_size;
}

} // namespace

void reserve_memory()
{
    if (reserve == nullptr && !crash_mode) {
        void *block = mmap(nullptr, reserve_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) {
            throw std::bad_alloc();
        }
        char *none = nullptr;
        reserve.compare_exchange_strong(none, static_cast<char *>(block));
    }
}

bool run_bounded(std::function<void()> work, double seconds)
{
    const auto task = std::make_shared<Task>();
    task->work = std::move(work);
    auto *reference = new std::shared_ptr<Task>(task);
    if (crash_mode || !start_thread(run_task, reference)) {
        delete reference;
        task->run();
    }
    const double start = now();
    while (!task->over && now() < start + seconds) {
        sleep_for(std::max(0.0002, (now() - start) / 8));
    }
    return task->over && task->finished;
}

void make_room_for_descriptors()
{
    int trials[descriptors_needed];
    for (int &trial : trials) {
        trial = open("/", O_PATH | O_CLOEXEC);
    }
    const bool has_room = trials[descriptors_needed - 1] >= 0;
    for (const int trial : trials) {
        if (trial >= 0) {
            close(trial);
        }
    }
    if (!has_room && (crash_mode || (is_worker && unshare(CLONE_FILES) == 0))) {
        for (int i = 0; i < descriptors_needed; i++) {
            close(STDERR_FILENO + 1 + i);
        }
    }
}

void enter_crash_mode()
{
    crash_mode = true;
}

bool in_crash_mode()
{
    return crash_mode;
}

} // namespace doctor

// The plugin's own, since its C++ runtime is static and hidden. After a crash the heap may be locked or torn.
void *operator new(size_t size)
{
    void *memory = doctor::crash_mode ? doctor::take_from_arena(size + 1) : malloc(size + (size == 0 ? 1 : 0));
    return memory != nullptr ? memory : doctor::take_from_reserve(size);
}

void operator delete(void *memory) noexcept
{
    if (!doctor::crash_mode && !doctor::is_from_reserve(memory)) {
        free(memory);
    }
}

void operator delete(void *memory, size_t /*size*/) noexcept
{
    operator delete(memory);
}

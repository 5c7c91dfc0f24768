/* saboteur LOG list PROGRAM...          logs each system call that the doctor makes in the program
 * saboteur LOG fail:CALL PROGRAM...     that call is not made, and gives an error
 * saboteur LOG block:CALL PROGRAM...    that call never returns, as on a dead file server
 *
 * A call is the doctor's if the nearest caller outside libc lies in one of the doctor's files. It is named
 * NUMBER-CALLER-STACK-COUNT, which stays the same from run to run. A line of the log has that name, the time in ms,
 * whether the call can fail, whether it can block, and its path if it has one. Only a call that was sabotaged is logged
 * then.
 *
 * The program keeps this process and its parent; a detached process traces it, with its threads and clones. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <libunwind-ptrace.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef __x86_64__
#error "skipping a system call is written for x86-64 only"
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum Owner { OTHER, LIBC, DOCTOR };
enum { DEEPEST_STACK = 40 };

/* The kernel has no error for these, or libc ends the process on one. */
static const long never_fail[] = {SYS_getpid,        SYS_gettid,          SYS_getppid,        SYS_getuid,
                                  SYS_geteuid,       SYS_getgid,          SYS_getegid,        SYS_exit,
                                  SYS_exit_group,    SYS_rt_sigreturn,    SYS_rt_sigprocmask, SYS_futex,
                                  SYS_sched_yield,   SYS_umask,           SYS_alarm,          SYS_brk,
                                  SYS_clock_gettime, SYS_restart_syscall, SYS_set_robust_list};

/* Nor do those wait for any device. These do not either, or only for as long as their caller says. */
static const long never_block[] = {SYS_mmap,
                                   SYS_munmap,
                                   SYS_mprotect,
                                   SYS_madvise,
                                   SYS_mremap,
                                   SYS_clone,
                                   SYS_clone3,
                                   SYS_rt_sigaction,
                                   SYS_sigaltstack,
                                   SYS_rt_sigpending,
                                   SYS_rt_sigtimedwait,
                                   SYS_kill,
                                   SYS_tgkill,
                                   SYS_prctl,
                                   SYS_prlimit64,
                                   SYS_uname,
                                   SYS_sysinfo,
                                   SYS_getrandom,
                                   SYS_sched_getaffinity,
                                   SYS_unshare,
                                   SYS_fcntl,
                                   SYS_dup,
                                   SYS_dup2,
                                   SYS_dup3,
                                   SYS_pipe2,
                                   SYS_setitimer,
                                   SYS_timer_create,
                                   SYS_timer_settime,
                                   SYS_timer_delete,
                                   SYS_nanosleep,
                                   SYS_clock_nanosleep,
                                   SYS_poll,
                                   SYS_ppoll,
                                   SYS_wait4,
                                   SYS_waitid};

static struct {
    unsigned long start, end, offset;
    enum Owner owner;
} code[32];
static size_t code_count;
static bool code_has_changed;

static struct {
    unsigned long stack;
    int count;
} seen[4096];
static size_t seen_count;

static unw_addr_space_t space;
static const char *order;
static int log_file;
static pid_t failing_thread;
static bool is_done;

static bool is_among(long number, const long *numbers, size_t count)
{
    while (count > 0 && numbers[count - 1] != number) {
        count--;
    }
    return count > 0;
}

static enum Owner owner_of_file(const char *line)
{
    const char *name = strrchr(line, '/');
    if (NULL == name) {
        return NULL != strstr(line, "[vdso]") ? LIBC : OTHER;
    }
    if (NULL != strstr(name, "doctor")) {
        return DOCTOR;
    }
    return name == strstr(name, "/libc.so") || name == strstr(name, "/libpthread.so") ? LIBC : OTHER;
}

static void read_maps(pid_t thread)
{
    char line[4400];
    snprintf(line, sizeof line, "/proc/%d/maps", thread);
    FILE *maps = fopen(line, "r");
    for (code_count = 0; NULL != maps && code_count < COUNT(code) && NULL != fgets(line, sizeof line, maps);) {
        char *rest = line;
        code[code_count].start = strtoul(rest, &rest, 16);
        code[code_count].end = strtoul(rest + 1, &rest, 16);
        code[code_count].offset = strtoul(rest + strlen(" r-xp "), NULL, 16);
        code[code_count].owner = owner_of_file(line);
        code_count += OTHER != code[code_count].owner && 0 == strncmp(rest, " r-x", 4);
    }
    if (NULL != maps) {
        fclose(maps);
    }
    code_has_changed = false;
}

static enum Owner owner_of(unsigned long address, unsigned long *in_file)
{
    for (size_t i = 0; i < code_count; i++) {
        if (code[i].start <= address && address < code[i].end) {
            *in_file = address - code[i].start + code[i].offset;
            return code[i].owner;
        }
    }
    return OTHER;
}

/* False if the call is not the doctor's. */
static bool find_caller(pid_t thread, unsigned long *caller, unsigned long *stack)
{
    void *context = _UPT_create(thread);
    unw_cursor_t cursor;
    bool more = 0 == unw_init_remote(&cursor, space, context);
    for (int depth = 0; more && depth < DEEPEST_STACK; depth++) {
        unw_word_t address = 0;
        unsigned long in_file = 0;
        unw_get_reg(&cursor, UNW_REG_IP, &address);
        const enum Owner owner = owner_of(address, &in_file);
        if (DOCTOR == owner) {
            *caller = 0 != *caller ? *caller : in_file;
            *stack = *stack * 1000003 + in_file;
        }
        more = (DOCTOR == owner || (LIBC == owner && 0 == *caller)) && unw_step(&cursor) > 0;
    }
    _UPT_destroy(context);
    return 0 != *caller;
}

static int count_call(unsigned long stack)
{
    size_t i = 0;
    while (i < seen_count && seen[i].stack != stack) {
        i++;
    }
    if (i == COUNT(seen)) {
        abort();
    }
    seen_count += i == seen_count;
    seen[i].stack = stack;
    return ++seen[i].count;
}

/* Only for the reader of the log: the first of two arguments that points at what looks like a path. */
static const char *path_of(pid_t thread, const struct __ptrace_syscall_info *call)
{
    static long words[16];
    for (int argument = 0; argument < 2; argument++) {
        for (size_t i = 0; i + 1 < COUNT(words); i++) {
            words[i] = ptrace(PTRACE_PEEKDATA, thread, call->entry.args[argument] + i * sizeof(long), NULL);
        }
        char *text = (char *) words;
        if ('/' == text[0]) {
            text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:")] = '\0';
            return text;
        }
    }
    return "";
}

static bool is_ordered(const char *verb, const char *name)
{
    return 0 == strncmp(order, verb, strlen(verb)) && 0 == strcmp(order + strlen(verb), name);
}

/* False if the thread is to stay where it is. */
static bool on_entry(pid_t thread, const struct __ptrace_syscall_info *call)
{
    const long number = (long) call->entry.nr;
    if (code_has_changed) {
        read_maps(thread);
    }
    code_has_changed = SYS_mmap == number && 0 != (call->entry.args[2] & PROT_EXEC);
    const bool is_wanted = 0 == strcmp(order, "list") || number == strtol(strchr(order, ':') + 1, NULL, 10);
    unsigned long caller = 0;
    unsigned long stack = number;
    if (!is_wanted || !find_caller(thread, &caller, &stack)) {
        return true;
    }
    char name[80];
    snprintf(name, sizeof name, "%ld-%lx-%lx-%d", number, caller, stack, count_call(stack));
    if (0 == strcmp(order, "list") || is_ordered("fail:", name) || is_ordered("block:", name)) {
        const bool can_fail = !is_among(number, never_fail, COUNT(never_fail));
        const bool can_block = can_fail && !is_among(number, never_block, COUNT(never_block));
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        dprintf(log_file, "%s %ld %d %d %s\n", name, now.tv_sec * 1000 + now.tv_nsec / 1000000, can_fail, can_block,
                path_of(thread, call));
    }
    if (is_ordered("fail:", name)) {
        failing_thread = thread;
        ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, regs.orig_rax), -1L);
    }
    is_done = is_ordered("block:", name);
    return !is_done;
}

static bool on_system_call(pid_t thread)
{
    struct __ptrace_syscall_info call = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call);
    if (PTRACE_SYSCALL_INFO_ENTRY == call.op) {
        return is_done || on_entry(thread, &call);
    }
    if (thread == failing_thread) {
        failing_thread = 0;
        is_done = true;
        ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, regs.rax), (long) -ENOMEM);
    }
    return true;
}

static void trace(pid_t program)
{
    space = unw_create_addr_space(&_UPT_accessors, 0);
    unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
    int status = 0;
    for (pid_t thread = 0; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        const int event = status >> 16;
        if (!WIFSTOPPED(status)) {
            continue;
        }
        if (PTRACE_EVENT_EXEC == event && thread != program) {
            ptrace(PTRACE_DETACH, thread, NULL, 0L);
        } else if ((SIGTRAP | 0x80) != WSTOPSIG(status)) {
            ptrace(is_done ? PTRACE_CONT : PTRACE_SYSCALL, thread, NULL, 0 == event ? (long) WSTOPSIG(status) : 0L);
        } else if (on_system_call(thread)) {
            ptrace(is_done ? PTRACE_CONT : PTRACE_SYSCALL, thread, NULL, 0L);
        }
    }
}

int main(int argc, char **argv)
{
    const pid_t program = getpid();
    int attached[2];
    if (argc < 4 || 0 != pipe(attached)) {
        return 2;
    }
    order = argv[2];
    if (0 == fork()) {
        const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                             PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
        if (0 == daemon(1, 0) && 0 == ptrace(PTRACE_SEIZE, program, NULL, options) && 1 == write(attached[1], "", 1)) {
            closefrom(STDERR_FILENO + 1);
            log_file = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0600);
            trace(program);
        }
        return 0;
    }
    char sign = 0;
    close(attached[1]);
    wait(NULL);
    if (1 != read(attached[0], &sign, 1)) {
        fputs("saboteur: cannot trace the program\n", stderr);
        return 2;
    }
    close(attached[0]);
    execvp(argv[3], argv + 3);
    return 127;
}

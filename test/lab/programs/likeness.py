"""likeness.py CASE...: starts a job as a shell or a batch system would, once directly and once under `ompi_doctor run`,
and requires that all that can be seen from outside is the same.

The job is a shell script. It is started by env, for which the tool leaves the descriptors alone, and by env under the
name mpirun, whose standard error the tool listens to.
"""

import ctypes
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PATIENCE = 20
SETTLE = 0.4  # for a second copy of a signal, which must not come
COUNTED = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM,
           signal.SIGXCPU, signal.SIGURG, signal.SIGWINCH, signal.SIGTSTP, signal.SIGCONT, signal.SIGRTMIN + 1]
# As a rank would, so that the tool has nothing to add.
PRELUDE = '[ -z "$OMPI_MCA_doctor_receipts" ] || mkdir "$OMPI_MCA_doctor_receipts/loaded"; echo $$ >pid\n'
NOTES = Path("notes")

Line = list[str]


def count_signals() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, COUNTED)
    with NOTES.open("a", buffering=1) as notes:
        print("ready", file=notes)
        while True:
            print(int(signal.sigwait(COUNTED)), file=notes)


COUNTER = f"exec {sys.executable} {__file__} --count-signals"


def until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.01)


def notes() -> list[str]:
    return NOTES.read_text().splitlines()


def state(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0].replace("Z", "gone")
    except OSError:
        return "gone"


def job_pid() -> int:
    return int(Path("pid").read_text())


def start(line: Line, script: str, **options: Any) -> "subprocess.Popen[bytes]":
    options.setdefault("process_group", None if options.get("start_new_session") else 0)
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.Popen([*line, PRELUDE + script], **options)


def start_ready(line: Line, script: str, **options: Any) -> "subprocess.Popen[bytes]":
    job = start(line, script, **options)
    until(lambda: "ready" in notes(), "the job did not start")
    return job


def send_each(send: Callable[[int], object], numbers: list[int]) -> list[str]:
    for number in numbers:
        before = len(notes())
        send(number)
        until(lambda: len(notes()) > before, f"signal {number} did not arrive")
        time.sleep(0.05)
    time.sleep(SETTLE)
    return notes()


def counted(line: Line, send: Callable[[int, int], object], **options: Any) -> object:
    NOTES.write_text("")
    job = start_ready(line, COUNTER, **options)
    seen = send_each(lambda number: send(job.pid, number), [*COUNTED, signal.SIGUSR1, signal.SIGUSR1])
    job.kill()
    until(lambda: state(job_pid()) == "gone", "the job outlives SIGKILL")
    return seen, job.wait()


def signals_to_process(line: Line) -> object:
    return counted(line, os.kill)


def signals_to_group(line: Line) -> object:
    return counted(line, os.killpg), counted(line, os.killpg, start_new_session=True)


def signals_to_every_process(line: Line) -> object:
    """As Slurm and systemd send them: to the children, then to their parent."""
    def send(pid: int, number: int) -> None:
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), number)
        os.kill(pid, number)
    return counted(line, send)


def inherited_signal_state(line: Line) -> object:
    def prepare() -> None:
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGCHLD):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGUSR2])
    shown = []
    for setup in (prepare, None):
        job = subprocess.run([*line[:-2], "grep", "^Sig[IB]", "/proc/self/status"], preexec_fn=setup,
                             capture_output=True, timeout=PATIENCE)
        shown.append((job.returncode, job.stdout))
    return shown


def endings(line: Line) -> object:
    scripts = ["exit 0", "exit 143", "exit 255"]
    scripts += [f"kill -{name} $$" for name in ("TERM", "INT", "KILL", "PIPE", "USR1")]
    return [start(line, script).wait(PATIENCE) for script in scripts]


def stops(line: Line) -> object:
    job = start_ready(line, "echo ready >notes; exec sleep 60")
    both = (job.pid, job_pid())
    seen = []
    senders: dict[str, Callable[[int], None]] = {
        "group": lambda number: os.killpg(job.pid, number),
        "process": lambda number: os.kill(job.pid, number),
        "job": lambda number: os.kill(job_pid(), number)}
    for stopped, number, woken in [("group", signal.SIGTSTP, "group"), ("process", signal.SIGTSTP, "process"),
                                   ("group", signal.SIGSTOP, "process"), ("process", signal.SIGSTOP, "group"),
                                   ("job", signal.SIGSTOP, "job"), ("group", signal.SIGTTIN, "group")]:
        senders[stopped](number)
        until(lambda: all(state(pid) == "T" for pid in both), f"no stop by {number} to the {stopped}")
        seen.append(os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]))
        senders[woken](signal.SIGCONT)
        until(lambda: all(state(pid) == "S" for pid in both), f"not woken through the {woken}")
        time.sleep(SETTLE)
    job.terminate()
    return seen, job.wait(PATIENCE)


def quick_stops(line: Line) -> object:
    """Of a stop and a wake-up, the later one holds, also if the tool's helpers get no processor between the two."""
    seize, interrupt, detach = 0x4206, 0x4207, 17
    ptrace = ctypes.CDLL(None).ptrace
    job = start_ready(line, "echo ready >notes; exec sleep 60")
    both = (job.pid, job_pid())
    time.sleep(SETTLE)
    helpers = set(map(int, Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split())) - set(both)
    for first, last, wanted in [(signal.SIGCONT, signal.SIGTSTP, "T"), (signal.SIGTSTP, signal.SIGCONT, "S")]:
        for helper in helpers:
            assert ptrace(seize, helper, None, None) == 0 and ptrace(interrupt, helper, None, None) == 0
            os.waitpid(helper, 0)
        os.killpg(job.pid, first)
        time.sleep(0.1)
        os.killpg(job.pid, last)
        for helper in helpers:
            ptrace(detach, helper, None, None)
        time.sleep(SETTLE)
        until(lambda: all(state(pid) == wanted for pid in both), f"{last.name} is lost after {first.name}")
        os.killpg(job.pid, signal.SIGCONT)
        time.sleep(SETTLE)
    job.terminate()
    return job.wait(PATIENCE)


def killed_leaves_nothing(line: Line) -> object:
    def folders() -> set[Path]:
        return set(Path(os.environ["TMPDIR"]).glob("ompi_doctor.*"))
    before = folders()
    job = start_ready(line, "trap '' TERM; echo said >&2; echo ready >notes; exec sleep 60", stderr=subprocess.PIPE)
    job.kill()
    said = job.communicate(timeout=PATIENCE)[1]
    until(lambda: folders() <= before, "a folder is left")
    return said, job.returncode


def closed_reader(line: Line) -> object:
    job = start(line, "while echo x >&2; do sleep 0.01; done", stderr=subprocess.PIPE)
    assert job.stderr is not None
    first = job.stderr.readline()
    job.stderr.close()
    reader, writer = os.pipe()
    os.close(reader)
    ended = job.wait(PATIENCE)
    return first, ended, [start(line, script, stderr=writer).wait(PATIENCE) for script in ("echo x >&2", "exit 3")]


def stuck_reader(line: Line) -> object:
    job = start_ready(line, "echo ready >notes; exec yes >&2", stderr=subprocess.PIPE)
    time.sleep(SETTLE)
    job.terminate()
    return job.wait(PATIENCE)


def slow_reader(line: Line) -> object:
    """What follows the job in a pipeline comes after all of the job's lines."""
    pipeline = ["sh", "-c", '{ "$@"; echo after; } 2>&1 | { sleep 1; cksum; }', "-", *line]
    return start(pipeline, "seq 20000 >&2", stdout=subprocess.PIPE).communicate(timeout=PATIENCE)


def order_of_lines(line: Line) -> object:
    script = r"for i in $(seq 2000); do echo out $i; echo err $i >&2; done; printf 'a\0b Open MPI doc' >&2"
    with open("log", "wb") as log:
        start(line, script, stdout=log, stderr=log).wait(PATIENCE)
    piped = start(line, script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).communicate(timeout=PATIENCE)
    apart = start(line, script, stdout=subprocess.PIPE, stderr=subprocess.PIPE).communicate(timeout=PATIENCE)
    return Path("log").read_bytes(), piped, apart


def closed_descriptors(line: Line) -> object:
    script = 'for n in 0 1 2 3 4 5 6 7 8 9; do [ -e /proc/$$/fd/$n ] && open="$open $n"; done\n'
    script += "echo $open >>notes; exit 4"
    ended = [start(["sh", "-c", f'exec "$@" {closing}', "-", *line], script).wait(PATIENCE)
             for closing in ("<&-", ">&-", "2>&-", "<&- >&- 2>&-", "7</dev/null")]
    return ended, notes()


def job_closes_its_output(line: Line) -> object:
    job = start(line, "echo last; exec sleep 60 >&-", stdout=subprocess.PIPE)
    assert job.stdout is not None
    said = job.stdout.read()
    job.terminate()
    return said, job.wait(PATIENCE)


def background_child(line: Line) -> object:
    script = "(until [ -s notes ]; do sleep 0.05; done; echo late >&2) & exit 5"
    job = start(line, script, stderr=subprocess.PIPE)
    ended = job.wait(PATIENCE)
    NOTES.write_text("go")
    return ended, job.communicate(timeout=PATIENCE)


class Terminal:
    """An interactive bash on a terminal of 30 lines and 100 columns."""

    def __init__(self, line: Line) -> None:
        Path("job").write_text("exec " + " ".join(f"'{word}'" for word in line) + ' "$(cat script)"\n')
        self.shell, self.master = pty.fork()
        if self.shell == 0:
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-ib"], {**os.environ, "PS1": "prompt>"})
        self.unread = b""
        self.resize(30, 100)
        self.read_to("prompt>")

    def resize(self, lines: int, columns: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def type(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def start(self, script: str, ending: str = "\n") -> None:
        Path("script").write_text(PRELUDE + script)
        self.type("sh job" + ending)

    def read_to(self, text: str) -> bytes:
        while text.encode() not in self.unread:
            if not select.select([self.master], [], [], PATIENCE)[0]:
                raise TimeoutError(f"no {text!r} in {self.unread!r}")
            self.unread += os.read(self.master, 4096)
        read, _, self.unread = self.unread.partition(text.encode())
        return read

    def status(self) -> list[bytes]:
        self.type("echo status $? e''nd\n")
        return re.findall(rb"status \d+", self.read_to(" end"))

    def hang_up(self) -> None:
        os.close(self.master)
        os.waitpid(self.shell, 0)


def terminal_is_kept(line: Line) -> object:
    terminal = Terminal(line)
    terminal.start("for n in 0 1 2; do [ -t $n ] && stty size <&$n; done; printf 'a\\nOpen ' >&2; read x; echo got $x\n"
                   "until [ \"$(stty size <&2)\" = '40 120' ]; do sleep 0.05; done")
    shown = terminal.read_to("Open ")
    terminal.resize(40, 120)
    terminal.type("typed\n")
    shown += terminal.read_to("prompt>")
    terminal.hang_up()
    return shown


def terminal_signals(line: Line) -> object:
    terminal = Terminal(line)
    terminal.start(COUNTER)
    until(lambda: "ready" in notes(), "the job did not start")
    keys = {signal.SIGINT: "\x03", signal.SIGQUIT: "\x1c", signal.SIGTSTP: "\x1a"}
    seen = send_each(lambda number: terminal.type(keys[signal.Signals(number)]), [*keys, signal.SIGINT])
    terminal.hang_up()
    until(lambda: str(int(signal.SIGHUP)) in notes(), "no SIGHUP")
    os.kill(job_pid(), signal.SIGKILL)
    return seen


def job_control(line: Line) -> object:
    terminal = Terminal(line)
    terminal.start("read first; echo got $first; read second; echo got $second; exec sleep 60", " &\n")
    terminal.read_to("Stopped")
    terminal.type("fg\none\n")
    terminal.read_to("got one")
    terminal.type("\x1a")
    terminal.read_to("Stopped")
    seen = terminal.status(), state(job_pid())
    terminal.type("fg\ntwo\n")
    terminal.read_to("got two")
    until(lambda: Path(f"/proc/{job_pid()}/comm").read_text() == "sleep\n", "the job did not go on")
    terminal.type("\x03")
    terminal.read_to("prompt>")
    ended = terminal.status()
    terminal.hang_up()
    return seen, ended


def observe(case: str, line: Line) -> object:
    NOTES.write_text("")
    return globals()[case](line)


def main() -> None:
    if sys.argv[1] == "--count-signals":
        count_signals()
    # A scenario that runs in the background inherits these as ignored.
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    if not Path("mpirun").exists():
        Path("mpirun").symlink_to("/usr/bin/env")
    for case in sys.argv[1:]:
        expected = observe(case, ["env", "sh", "-c"])
        for job in ("env", "./mpirun"):
            seen = observe(case, ["ompi_doctor", "run", "--", job, "sh", "-c"])
            if seen != expected:
                sys.exit(f"{case}, as {job}:\nwithout the tool {expected!r:.900}\nwith it          {seen!r:.900}")


if __name__ == "__main__":
    main()

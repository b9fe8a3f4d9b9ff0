"""Compiles glibc's tests from Debian's source package against the system's libc, into the rig cache."""

import concurrent.futures
import fcntl
import hashlib
import os
import shutil
from pathlib import Path

import suite
from harness import RIGS, run

HERE = Path(__file__).resolve().parent
ARCHIVE = next(Path("/usr/src/glibc").glob("glibc-*.tar.xz"), None)
UNPACKED = """nptl/tst-* sysdeps/pthread/tst-* support test-skeleton.c elf/tst-execstack*
    elf/tst-unwind-main.c posix/tst-vfork* malloc/tst-interpose-aux*""".split()
# Private headers that work outside glibc's build, and those that internals.h stands in for.
BORROWED_HEADERS = """include/array_length.h include/dso_handle.h include/intprops.h
    include/libc-diag.h include/scratch_buffer.h sysdeps/generic/tst-stack-align.h""".split()
EMPTY_HEADERS = """atomic.h config.h descr.h internal-signals.h pthreaddef.h shlib-compat.h
    stackguard-macros.h stackinfo.h tls.h""".split()
SUPPORT = """check delayed_exit ignore_stderr oom_error set_fortify_handler support-xstat
    support_capture_subprocess* support_copy_file support_copy_file_range support_need_proc
    support_paths support_record_failure support_subprocess support_test_compare_failure
    support_test_main support_test_verify_impl support_wait_for_thread_exit temp_file timespec
    timespec-add timespec-sub write_message xasprintf xcalloc xchdir xclock_gettime xclose
    xcopy_file_range xdlfcn xdup2 xfchmod xfclose xfopen xfork xftruncate xmalloc xmemstream xmkdir
    xmmap xmunmap xopen xpipe xpoll xposix_* xpthread_attr_* xpthread_barrier_* xpthread_cancel
    xpthread_check_return xpthread_create xpthread_detach xpthread_join xpthread_kill
    xpthread_mutex_*lock xpthread_sigmask xsignal xstrdup xsysconf xsystem xwaitpid xwrite""".split()
# support_paths.c insists on these, and no test here reads them.
PATHS = [f'-D{name}_PATH=""' for name in """SRCDIR OBJDIR OBJDIR_ELF_LDSO INSTDIR LIBDIR BINDIR SBINDIR
    SLIBDIR ROOTSBINDIR COMPLOCALEDIR""".split()]
FEWER_KEYS = "-fewer-keys"


def side_by_side(function, items, workers):
    with concurrent.futures.ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, items))


def compile_each(function, items):
    return side_by_side(function, items, 2 * os.cpu_count())


class Rig:
    """The programs of one word size. Only what is missing is compiled."""

    def __init__(self, bits):
        recipe = [ARCHIVE, HERE / "rig.py", HERE / "suite.py", *sorted(HERE.glob("*.h"))]
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()
        self.home = RIGS / "nptl" / digest[:16]
        self.source = self.home / "source"
        self.folder = self.home / str(bits)
        self.support = self.folder / "libsupport.a"
        self.flags = [f"-m{bits}", "-w", "-pthread", "-D_GNU_SOURCE", "-include", HERE / "internals.h",
                      "-I", self.source, "-I", self.source / "private"]

    def build(self, names):
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.home / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._make(self.source, self._unpack)
            self._make(self.support, self._archive_support)
            tables = suite.LOADED, suite.LINKED
            modules = {module for table in tables for name in names for module in table.get(name, [])}
            compile_each(self._module, modules)
            compile_each(self._program, names)
            (self.folder / "Makefile").write_text("# cancel4 reads and maps a file of this name.\n")

    @staticmethod
    def _make(target, write):
        if not target.exists():
            partial = target.with_name(f"partial-{target.name}")
            write(partial)
            partial.rename(target)

    @staticmethod
    def _unpack(source):
        (source / "private").mkdir(parents=True, exist_ok=True)
        members = [f"glibc-*/{member}" for member in UNPACKED + BORROWED_HEADERS]
        run(["tar", "-xf", ARCHIVE, "-C", source, "--strip-components=1", "--wildcards",
             "--no-wildcards-match-slash", *members], check=True)
        for header in BORROWED_HEADERS:
            shutil.copy(source / header, source / "private")
        for header in EMPTY_HEADERS:
            (source / "private" / header).touch()

    def _archive_support(self, archive):
        def compile_one(source):
            output = self.folder / f"{source.stem}.o"
            run(["gcc", *self.flags, *PATHS, "-I", source.parent, "-c", "-o", output, source], check=True)
            return output

        sources = [path for pattern in SUPPORT for path in self.source.glob(f"support/{pattern}.c")]
        run(["ar", "rcs", archive, *compile_each(compile_one, sources)], check=True)

    def _source_of(self, name):
        folders = self.source / "nptl", self.source / "sysdeps/pthread"
        paths = (folder / f"tst-{name}{suffix}" for folder in folders for suffix in (".c", ".cc"))
        return next(path for path in paths if path.exists())

    def _link(self, target, name, words):
        source = self._source_of(name)
        compiler = "g++" if source.suffix == ".cc" else "gcc"
        # Many tests include "../test-skeleton.c", or one from the other folder.
        folders = ["-I", self.source / "nptl", "-I", self.source / "sysdeps/pthread"]
        command = [compiler, *self.flags, *folders, "-O2", *suite.flags(name), source, *words]
        self._make(self.folder / target, lambda output: run([*command, "-o", output], check=True))

    def _module(self, name):
        self._link(f"tst-{name}.so", name, ["-shared", "-fPIC", f"-Wl,-soname,tst-{name}.so"])
        for copy in suite.COPIES.get(name, []):
            self._make(self.folder / f"tst-{copy}.so",
                       lambda output: shutil.copy(self.folder / f"tst-{name}.so", output))

    def _program(self, name):
        words = [*map(self._source_of, suite.MORE_SOURCES.get(name, [])), self.support, "-rdynamic",
                 "-Wl,--no-as-needed", *(self.folder / f"tst-{m}.so" for m in suite.LINKED.get(name, []))]
        self._link(f"tst-{name}", name, words)
        if name in suite.NEED_EVERY_KEY:
            self._link(f"tst-{name}{FEWER_KEYS}", name, [*words, "-include", HERE / "fewer_keys.h"])

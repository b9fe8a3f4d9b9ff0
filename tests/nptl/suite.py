"""Which of glibc's tests are run, and what each needs. A name is its file's, without `tst-`.

Read a test before adding it: some of glibc's create threads until the machine has none left.
"""


def numbered(stem, *numbers):
    return [f"{stem}{number}" for number in numbers]


TESTS = [
    # Create, join and detach
    *numbered("basic", *range(1, 8)), *numbered("join", *range(1, 16)),
    *"""join14-time64 create1 detach1 thrd-detach call-once setgetname dlsym1 backtrace1
        unwind-thread pthread_kill-exited""".split(),
    # Cancel. An x stands for the same test with -fexceptions.
    *numbered("cancel", *range(1, 31)), *numbered("cancelx", *range(2, 19), 20, 21),
    *numbered("cleanup", *range(5)), *numbered("cleanupx", *range(5)),
    *"""cancel4_1 cancel4_2 cancel4_2-time64 cancel-self cancel-self-cancelstate
        cancel-self-canceltype cancel-self-testcancel pthread_cancel-exited""".split(),
    # Attributes
    *"""attr1 attr2 attr3 default-attr bad-schedattr sched1 pthread-attr-affinity
        pthread-attr-affinity-fail pthread-attr-sigmask pthread-defaultattr-free
        pthread-getattr""".split(),
    # Stacks
    *"""stack1 stack2 stack3 stack4 stackguard1 minstack-cancel minstack-exit minstack-throw
        execstack oddstacklimit context1 pt-align pt-align3""".split(),
    # TLS and keys
    *numbered("tsd", *range(1, 7)), *numbered("key", *range(1, 5)),
    *"tls3 tls3-malloc pt-tls1 pt-tls2 pt-tls4 thread_local1 tss-basic _res1".split(),
    # Fork, exec and exit
    *numbered("fork", *range(1, 5)), *numbered("atfork", *range(1, 5)),
    *numbered("exec", *range(1, 6)), *numbered("exit", 1, 2, 3),
    *"""pt-vfork1 pt-vfork2 getpid3 fini1 unload pthread_exit-nothreads pthread-exit-signal
        thread-exit-clobber""".split(),
]

# One of each kind, favouring those that meet what Headroom wraps or maps.
QUICK = """basic3 basic4 basic7 join1 join3 join5 join7 create1 thrd-detach cancel1 cancel25 cancelx3
    attr3 default-attr pthread-attr-affinity-fail pthread-attr-sigmask stack1 minstack-cancel
    execstack pt-tls1 pt-tls4 tsd4 tsd6 key1 tss-basic fork3 exec3 exit2 fini1""".split()

# Tests of the same subjects that are not run.
LEFT_OUT = {
    "cancelx1": "fails by itself, and glibc's makefiles do not list it",
    "create-detached": "creates 100,000 threads, and retries a refusal without end",
    "eintr1": "creates threads with no bound on their number",
    "pthread_cancel-select-loop": "creates threads with no bound on their number",
    "pthread_kill-exiting": "creates threads with no bound on their number",
    "thread-setspecific": "checks for a compiler warning, and glibc never runs it",
    "tls5": "needs glibc's private struct pthread, and starts no thread",
    "tls6": "runs tls5",
    **dict.fromkeys(["cancel21-static", "cancel24-static", "stackguard1-static",
                     "pthread_exit-nothreads-static"], "nothing is preloaded in a static program"),
}

# These want all of PTHREAD_KEYS_MAX, so they cannot pass beside any library that holds a key.
# Headroom holds one, whose destructor tells it of a thread's exit. They must fail as they are, which
# also shows that Headroom is loaded, and pass when they are told of one key fewer.
NEED_EVERY_KEY = ["key1", "key4"]

# Over 500 threads in all.
STORMS = ["stack4"]

# The rest is from glibc's makefiles.
LOADED = {
    "atfork2": ["atfork2mod"], "atfork3": ["atfork3mod"], "atfork4": ["atfork4mod"],
    "create1": ["create1mod"], "execstack": ["execstack-mod"], "join7": ["join7mod"],
    "pt-tls4": ["tls4moda", "tls4modb"], "stack4": ["stack4mod"],
    "tls3": ["tls3mod"], "tls3-malloc": ["tls3mod"],
}
COPIES = {"stack4mod": [f"stack4mod-{i}-{j}" for i in range(20) for j in range(20)]}
LINKED = {"fini1": ["fini1mod"], "_res1": ["_res1mod1", "_res1mod2"]}
MORE_SOURCES = {"cleanup4": ["cleanup4aux"], "cleanupx4": ["cleanupx4aux"]}
ARGUMENTS = {
    "cancel7": ["--command", "exec ./tst-cancel7"],
    "cancelx7": ["--command", "exec ./tst-cancelx7"],
    "exec4": ["./tst-exec4"],
    "oddstacklimit": ["--command", "./tst-basic1"],
    "stackguard1": ["--command", "./tst-stackguard1 --child"],
}


def flags(name):
    return [
        *(["-fexceptions"] if name.startswith(("cancelx", "cleanupx")) else []),
        *(["-fno-builtin"] if name in ("cleanup2", "cleanupx2") else []),
        *(["-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64"] if name.endswith("-time64") else []),
    ]

"""Each runtime's messages, as they are really printed, and the figures that decide between causes."""

import harness
from explaining import NO_STACK, NO_TASK, TRY_AGAIN, Case, logcat, seed

OOM = "java.lang.OutOfMemoryError: "
EAGAIN = "Resource temporarily unavailable"
HEAP = OOM + "Failed to allocate a 4194316 byte allocation with 1048576 free bytes and 1024KB until OOM"
MMAP = "Failed anonymous mmap(0x0, 8192, 0x3, 0x2, 116, 0): "
ATTRIBUTES = "for attributes: stacksize: 1024k, guardsize: 4k, detached."
BIONIC = "pthread_create failed: "
GO = "runtime: failed to create new OS thread (have 12 already; errno="
CROSSED = ("Inlined method resolution crossed dex file boundary: from void a.Main.run(int, long) in "
           "/data/app/a/base.apk!classes2.dex/0xe5a0 to int lib.Price.share(int) in {}/0xe6b0. This must be "
           "due to duplicate classes or playing wrongly with class loaders. The runtime is in an unsafe state.")

# What each line says when it stands alone.
LINES = {
    "address-space": [
        NO_STACK,
        BIONIC + "couldn't allocate 1064960-byte stack: Out of memory",
        BIONIC + "couldn't allocate thread",
        BIONIC + "couldn't allocate TLS: Out of memory",
        "failed to allocate TLS",
        "failed to allocate bionic_tls: Out of memory",
        "dlopen failed: couldn't reserve 52428800 bytes of address space for \"libgame.so\"",
        "Scudo ERROR: internal map failure (NO MEMORY) requesting 260KB",
        TRY_AGAIN + " (VmSize 4192344 kB)",
        TRY_AGAIN + " (VmSize 3120000 kB, recursive case)",
        MMAP + "Out of memory",
        OOM + "Could not allocate JNI Env: " + MMAP + "Operation not permitted. See process maps in the log.",
        "Large object allocation failed: Failed anonymous mmap(0x0, 8392704, 0x3, 0x22, -1, 0): Out of memory",
        "Large object allocation failed: unknown",
        "Could not reserve enough space for 2097152KB object heap",
        "# Fatal process out of memory: Failed to reserve memory for new V8 Isolate",
        "Failed to reserve virtual memory for CodeRange",
        "headroom: pthread_create failed with 9 threads alive: address space ran out, and --no-elastic is set",
        "headroom: pthread_create failed with 9 threads alive: address space ran out, and a process that is not "
        "dumpable (it changed its user, say) cannot see where its native threads wait; --stack-size can help",
        "headroom: mmap ran out of address space; released 130M of WebView's reservation",
        "headroom: observing only: mmap ran out of address space; would have released 130M of WebView's reservation",
        "Could not allocate CursorWindow '/data/a.db' of size 2097152 due to error -12.",
    ],
    "task-limit": [
        OOM + "pthread_create (1040KB stack) failed: Out of memory",
        OOM + "pthread_create (stack size 16384 bytes) failed: Out of memory",
        TRY_AGAIN + " (VmSize 1500000 kB)",
        NO_TASK,
        BIONIC + "clone failed: Out of memory",
        "bash: fork: retry: " + EAGAIN,
        "[12.345678] cgroup: fork rejected by pids controller in /system.slice/app.service",
        GO + "11)",
        "fork/exec /usr/bin/git: resource temporarily unavailable",
        "Error: spawn /bin/sh EAGAIN",
        "sh: 1: Cannot fork",
        "runtime: program exceeds 10000-thread limit",
        "fatal error: thread exhaustion",
    ],
    "map-count": [
        BIONIC + "couldn't mprotect PROT_NONE 4096-byte stack guard region: Out of memory",
        BIONIC + "couldn't mprotect TLS: Out of memory",
        BIONIC + "couldn't mprotect R+W 1081344-byte thread mapping region: Out of memory",
        "OpenJDK 64-Bit Server VM warning: Attempt to protect stack guard pages failed (0x7f00-0x7f40).",
        "# Native memory allocation (mprotect) failed to protect 16384 bytes for memory to guard stack pages",
        "failed to set up alternative stack guard page: Cannot allocate memory (os error 12)",
        "failed to set up alternative stack guard page",
    ],
    "fd-limit": [
        "ashmem_create_region failed for 'indirect ref table': Too many open files",
        OOM + "Could not allocate JNI Env: Too many open files",
        MMAP + "Too many open files. See process maps in the log.",
        "Assertion `(uv_loop_init(&loop_)) == (0)' failed.",
        "OSError: [Errno 24] Too many open files: 'a'",
        "FORTIFY: FD_SET: file descriptor 1025 >= FD_SETSIZE 1024",
    ],
    "commit-limit": [
        "Out of swap space to map in thread stack.",
        "# Native memory allocation (mmap) failed to map 127401984 bytes for committing reserved memory.",
        "# Native memory allocation (mmap) failed to map 8589934592 bytes. Error detail: committing reserved memory.",
        "INFO: os::commit_memory(0x0000000700000000, 4294967296, 0) failed; error='Not enough space' (errno=12)",
        "__vm_enough_memory: pid: 77, comm: java, not enough memory for the allocation",
    ],
    "seccomp": [
        '[warning][os,thread] Failed to start thread "GC Thread#0" - pthread_create failed (EPERM) ' + ATTRIBUTES,
        "runtime/cgo: pthread_create failed: Operation not permitted",
        'failed to spawn thread: Os { code: 1, kind: PermissionDenied, message: "Operation not permitted" }',
    ],
    "java-heap": [
        HEAP,
        HEAP + ", max allowed footprint 268435456, growth limit 268435456",
        HEAP + ", target footprint 268435456; giving up on allocation because <1% of heap free after GC.",
        HEAP + "; failed due to fragmentation (required continguous free 65536 bytes)",
        HEAP + "; failed due to malloc_space fragmentation (largest possible contiguous allocation 4096 bytes)",
        OOM + "Java heap space",
    ],
    "stack-overflow": [
        "java.lang.StackOverflowError: stack size 1040KB",
        'Exception in thread "main" java.lang.StackOverflowError',
        "Cause: stack pointer is in a non-existent map; likely due to stack overflow.",
        "thread 'main' has overflowed its stack",
    ],
    "deadlock": ["Found one Java-level deadlock:"],
    "crossed-dex": [
        CROSSED.format("/data/patch.apk"),
        CROSSED.format("/data/patch.apk") + " The outermost method in the chain is: void a.Main.run()",
        "Inlined method resolution crossed dex file boundary: from void a.Ma",
    ],
    "undecided": [
        TRY_AGAIN,
        OOM + "pthread_create (stack size 16384 bytes) failed: Try again",
        OOM + "Could not allocate JNI Env",
        "failed to allocate shadow stack: Out of memory",
        OOM + "unable to create new native thread",
        OOM + "unable to create native thread: possibly out of memory or process/resource limits reached",
        "[1.2s][warning][os,thread] Failed to start thread - pthread_create failed (EAGAIN) " + ATTRIBUTES,
        'Failed to start the native thread for java.lang.Thread "pool-1-thread-9"',
        "# Cannot create GC thread. Out of system resources.",
        "# Cannot create worker GC thread. Out of system resources.",
        "Failed to create worker thread",
        "# Native memory allocation (mmap) failed to map 12288 bytes for committing reserved memory.",
        "# Native memory allocation (mmap) failed to map 8589934592 bytes. Error detail: committing",
        "# Native memory allocation (malloc) failed to allocate 32744 bytes for ChunkPool::allocate",
        "ImportError: libblas.so: failed to map segment from shared object",
        "libx.so: cannot map zero-fill pages",
        "cannot allocate memory for thread-local data: ABORT",
        "libgomp: Thread creation failed: " + EAGAIN,
        "libgomp: Thread creation failed: リソースが一時的に利用できません",
        "RuntimeError: can't start new thread",
        "error: can't start new thread",
        "MemoryError",
        "E   MemoryError",
        "web_1  | MemoryError",
        "RuntimeError: can’t start new thread",
        "numpy.core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB for an array",
        TRY_AGAIN + " (VmSize 0 kB)",
        "fatal error: runtime: out of memory",
        f"OS can't spawn worker thread: {EAGAIN} (os error 11)",
        f'ThreadPoolBuildError {{ kind: IOError(Os {{ code: 11, kind: WouldBlock, message: "{EAGAIN}" }}) }}',
        "std::__ndk1::system_error: thread constructor failed: Try again",
        "what():  " + EAGAIN,
        OOM + "OutOfMemoryError thrown while trying to throw OutOfMemoryError; no stack trace available",
        "code: 'ERR_WORKER_INIT_FAILED'",
        GO + "12)",
        "fatal error: newosproc",
        "runtime/cgo: pthread_create failed: " + EAGAIN,
        f'failed to spawn thread: Os {{ code: 11, kind: WouldBlock, message: "{EAGAIN}" }}',
        "failed to allocate an alternative stack: Cannot allocate memory (os error 12)",
        "Assertion `(0) == (uv_thread_create(t.get(), start_thread, this))' failed.",
        "#  Assertion failed: (0) == (uv_thread_create(t.get(), start_thread, this))",
        "node[1]: pthread_create: " + EAGAIN,
        "Error [ERR_WORKER_INIT_FAILED]: Worker initialization failure: EAGAIN",
    ],
    "none": [
        "Attempt to attach a thread with a too-small stack",
        "Scudo OOM: The process has exhausted 256M for size class 288.",
        "The thread stack size specified is invalid: 4k",
        "The Java thread stack size specified is invalid: 4k",
        "libgomp.so.1: cannot allocate memory in static TLS block",
        "RuntimeError: can't create new thread at interpreter shutdown",
        "ValueError: size not valid: 4096 bytes",
        GO + "22)",
        "pthread_create sched_setscheduler call failed: Operation not permitted",
        "pthread_create sched_setscheduler(1, {2}) call failed: Operation not permitted",
        BIONIC + "clone failed: Invalid argument",
        "Failed to start thread - pthread_create failed (EINVAL) " + ATTRIBUTES,
        "libz.so.1: failed to map segment from shared object: Operation not permitted",
        "failed to allocate 4231200768 bytes from device: CUDA_ERROR_OUT_OF_MEMORY",
        "headroom: address space use passed the threshold; released 64M of the Java heap's reservation, and its "
        "limit is now 480M",
        "headroom: the Java heap ran short after its limit was lowered from 512M to 192M; later runs keep twice that",
        "Out of memory: Killed process 77 (java) total-vm:100kB",
    ],
}


class Messages(Case):
    def test_each_line_alone(self):
        for cause, lines in LINES.items():
            for line in lines:
                with self.subTest(line):
                    result = self.assert_cause(cause, f"first\n{line}\n")
                    self.assertEqual((result["evidence"][0]["line"], result["evidence"][0]["text"]), (2, line))

    def test_mentions_are_not_failures(self):
        result = self.assert_cause("none", "\tat java.lang.StackOverflowError.<init>(X.java:1)\n"
                                   "[Loaded java.lang.StackOverflowError from rt.jar]\nStackOverflowErrors=0\n"
                                   "except MemoryError:\npthread_create: setting priority\n")
        self.assertEqual(result["evidence"], [])

    def test_undecided_names_the_candidates_and_a_command(self):
        result = self.assert_cause("undecided", TRY_AGAIN, certain=False)
        self.assertEqual(result["candidates"], ["address-space", "fragmentation", "task-limit", "map-count"])
        self.assertIn("adb shell", result["command"])

    def test_the_libc_line_decides_try_again(self):
        self.assert_cause("address-space", logcat(7, f"{NO_STACK}\n{TRY_AGAIN}"))
        self.assert_cause("task-limit", logcat(7, f"{NO_TASK}\n{TRY_AGAIN}"), certain=True)

    def test_a_64_bit_app_that_cannot_map_a_stack_is_out_of_mappings(self):
        self.assert_cause("map-count", logcat(7, f"{NO_STACK}\n{TRY_AGAIN} (VmSize 190000000 kB)"))

    def test_a_hint_proves_nothing_alone(self):
        line = "OpenBLAS blas_thread_init: pthread_create failed for thread 1 of 48: Operation not permitted\n"
        self.assert_cause("seccomp", line, certain=False)
        self.assert_cause("none", line + "Seccomp: 0\n")
        self.assert_cause("fd-limit", "inotify_init failed: Too many open files", certain=False)

    def test_a_hint_from_another_moment_rules_nothing_out(self):
        hint = logcat(7, "failed to allocate 4096 bytes", time="01-02 03:00:00.000")
        self.assert_cause("task-limit", hint + logcat(7, TRY_AGAIN + " (VmSize 1500000 kB)"))

    def test_the_latest_death_comes_first_however_unclear(self):
        log = logcat(7, "Too many open files") + logcat(8, HEAP, "AndroidRuntime") + logcat(7, TRY_AGAIN, "AndroidRuntime")
        self.assertEqual(self.assert_cause("undecided", log)["pid"], 7)

    def test_a_full_heap_stays_a_full_heap_in_a_large_process(self):
        self.assert_cause("java-heap", f'Throwing OutOfMemoryError "{HEAP}" (VmSize 4100000 kB)', certain=True)

    def test_a_heap_with_room_points_to_the_address_space(self):
        line = HEAP.replace("1024KB", "200MB")
        self.assert_cause("address-space", f'Throwing OutOfMemoryError "{line}" (VmSize 4190000 kB)')

    def test_hs_err_figures_decide(self):
        self.assert_cause("map-count", seed("logs/hs_err.txt"), certain=True)
        few = seed("logs/hs_err.txt").replace("65531", "300")
        self.assert_cause("commit-limit", few.replace("12288", "68719476736"))
        refused = few.replace("Native memory allocation (mmap)", "Cannot create GC thread. Out of system resources.")
        self.assert_cause("task-limit", refused.replace("tasks: 100000", "tasks: 21"), certain=True)

    def test_descriptors_decide_a_missing_jni_env(self):
        self.assert_cause("fd-limit", OOM + "Could not allocate JNI Env\n    fd 1023: socket:[5]\n", certain=True)

    def test_a_duplicate_class_is_told_from_a_file_loaded_twice(self):
        duplicate = self.assert_cause("crossed-dex", CROSSED.format("/data/patch.apk"))
        self.assertIn("lib.Price is a duplicate class", duplicate["verdict"])
        self.assertIn("headroom dexcheck /data/app/a/base.apk /data/patch.apk", duplicate["advice"][0])
        twice = self.assert_cause("crossed-dex", CROSSED.format("/data/app/a/base.apk!classes2.dex"))
        self.assertIn("loaded twice", twice["verdict"])
        self.assertEqual(twice["headroom"]["helps"], "no")


if __name__ == "__main__":
    harness.main()

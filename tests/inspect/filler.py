"""As filler.c: `filler.py FIRST STACK_KB`."""

import os
import sys
import threading

MOST_THREADS = 6000
never = threading.Event()


def fill(most):
    for count in range(most):
        try:
            threading.Thread(target=never.wait, daemon=True).start()
        except (RuntimeError, MemoryError):
            return count
    return most


def stop(_):
    """A thread that finds no memory for its first frame never says that it has started."""
    finish(threading.active_count() - first - 2)


def finish(count):
    os.write(1, b"%d\n" % count)
    os._exit(0)


sys.unraisablehook = stop
threading.stack_size(int(sys.argv[2]) * 1024)
first = fill(int(sys.argv[1]))
print("ready", flush=True)
if sys.stdin.readline():
    finish(fill(MOST_THREADS))

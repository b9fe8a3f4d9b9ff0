"""Parks Python threads until one is refused, and prints how many there were."""

import signal
import threading

MOST = 20000
done = threading.Event()
count = 0
# A thread that dies of MemoryError as it begins leaves start() waiting for good.
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    while count < MOST:
        signal.alarm(10)
        threading.Thread(target=done.wait).start()
        count += 1
except (RuntimeError, MemoryError, KeyboardInterrupt):
    pass
finally:
    signal.alarm(0)
    done.set()
print(count)

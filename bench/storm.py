"""Parks Python threads until one is refused, and prints how many there were."""

import threading

MOST = 20000
done = threading.Event()
count = 0
try:
    while count < MOST:
        threading.Thread(target=done.wait).start()
        count += 1
except (RuntimeError, MemoryError):
    pass
finally:
    done.set()
print(count)

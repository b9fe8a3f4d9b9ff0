"""Starts threads until Python cannot, and copies its own files from /proc into the folder given."""

import os
import sys
import threading
import traceback

MOST_THREADS = 2000

never = threading.Event()
try:
    for _ in range(MOST_THREADS):
        threading.Thread(target=never.wait, daemon=True).start()
except RuntimeError:
    traceback.print_exc()
for name in ("maps", "status", "limits"):
    with open(f"/proc/self/{name}", "rb") as source, open(f"{sys.argv[1]}/{name}", "wb") as copy:
        copy.writelines(source)
os._exit(0)

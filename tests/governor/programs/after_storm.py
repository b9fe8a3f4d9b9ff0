"""Parks threads until one is refused. Some then recurse, through C, as deep as Python allows."""

import json
import threading


class Endless:
    def __getattr__(self, name):
        return getattr(self, name + "x")


def through_sort(_):
    return sorted([0], key=through_sort)


def dive(go, results):
    go.wait()
    for runaway in (lambda: Endless().x, lambda: through_sort(0), lambda: json.loads("[" * 100000)):
        try:
            runaway()
        except RecursionError:
            results.append("RecursionError")
    results.append(len(json.dumps(json.loads("[" * 900 + "]" * 900))))


go, done, results = threading.Event(), threading.Event(), []
threads = [threading.Thread(target=dive, args=(go, results))]
threads[0].start()
try:
    while len(threads) < 20000:
        thread = threading.Thread(target=done.wait)
        thread.start()
        threads.append(thread)
except RuntimeError:
    print(f"threads={len(threads)}")
go.set()
threads[0].join()
done.set()
print(f"results={results}")

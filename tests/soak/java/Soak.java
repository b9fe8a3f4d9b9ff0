import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * The soak on ART: storms of Java threads, and a busy heap, beside the native actors. Each line of
 * input, "SEED MILLISECONDS", asks for one round.
 */
public class Soak {
  static final int RESIDENTS = 20, MOST_WORKERS = 600, SHALLOW = 100;
  static final AtomicInteger threads = new AtomicInteger(), overflows = new AtomicInteger();
  static final Object contended = new Object();
  static volatile boolean dismissed, over;

  static native void prepare();

  static native void begin(int seed);

  static native void errand(int seed);

  static native void checkGuardPage();

  static native void end();

  static native void report(int threads, int overflows);

  static void check(boolean condition, String what) {
    if (!condition)
      throw new AssertionError(what);
  }

  static void waitSomehow(Random random, int milliseconds) {
    try {
      switch (random.nextInt(3)) {
        case 0:
          Thread.sleep(milliseconds);
          break;
        case 1:
          LockSupport.parkNanos(milliseconds * 1_000_000L);
          break;
        default:
          synchronized (contended) {
            contended.wait(milliseconds + 1);
          }
      }
    } catch (InterruptedException expected) {
      // The storm interrupts its threads at random.
    }
  }

  /** Each frame holds an object, which the collector must find there and may move. */
  static void descend(Random random, int frames) {
    int[] mark = {frames};
    if (frames == 0)
      waitSomehow(random, random.nextInt(4));
    else
      descend(random, frames - 1);
    check(mark[0] == frames, "a frame has changed");
  }

  static void overflow() {
    check(Storm.depth() > SHALLOW, "a stack is too small");
    overflows.incrementAndGet();
  }

  /** Called on a native thread that has attached. */
  static void visit(int seed) {
    descend(new Random(seed), SHALLOW);
    overflow();
  }

  static void work(Random random, boolean diver) {
    while (!dismissed && random.nextInt(30) != 0) {
      waitSomehow(random, 20 + random.nextInt(150));
      if (random.nextInt(4) == 0)
        descend(random, random.nextInt(SHALLOW));
      if (random.nextInt(300) == 0)
        errand(random.nextInt());
    }
    if (diver && random.nextInt(4) == 0)
      overflow();
    if (diver)
      checkGuardPage();
  }

  static void reside(Random random) {
    for (;;) {
      waitSomehow(random, random.nextInt(900));
      descend(random, random.nextInt(SHALLOW));
    }
  }

  /** A family that has overflowed is not trimmed again, so each storm's divers are a new one. */
  static void storm(Random random, long deadline) throws InterruptedException {
    String divers = "diver-" + Long.toString(random.nextLong(), 36) + "-";
    List<Thread> workers = new ArrayList<>();
    dismissed = false;
    for (int i = 100 + random.nextInt(MOST_WORKERS - 100); i > 0 && System.nanoTime() < deadline;
         i--) {
      Random own = new Random(random.nextLong());
      boolean diver = i % 16 == 0;
      String name = (diver ? divers : i % 97 == 0 ? "sized-" : "pool-1-thread-") + i;
      Thread worker = new Thread(null, () -> work(own, diver), name, i % 101 == 0 ? 64 << 10 : 0);
      try {
        worker.start();
      } catch (OutOfMemoryError refused) {
        break;
      }
      workers.add(worker);
      Thread other = workers.get(random.nextInt(workers.size()));
      switch (random.nextInt(30)) {
        case 0:
          other.interrupt();
          break;
        case 1:
          other.getStackTrace();
          break;
        case 2:
          other.setName("renamed-" + i);
          break;
        default:
      }
    }
    dismissed = true;
    for (Thread worker : workers) worker.join();
    threads.addAndGet(workers.size());
  }

  static void churnHeap(Random random) {
    Live live = new Live(2);
    while (!over) {
      for (int i = 0; i < 100; i++) live.renew(random.nextInt(live.chunks.length));
      try {
        byte[] large = new byte[64 << 10 << random.nextInt(8)];
        large[large.length - 1] = 1;
        waitSomehow(random, 20);
        check(large[0] == 0 && large[large.length - 1] == 1, "an array has changed");
      } catch (OutOfMemoryError refused) {
        // No range was large enough.
      }
      if (random.nextInt(20) == 0)
        Runtime.getRuntime().gc();
    }
    check(live.intact(), "an object has changed");
  }

  static void round(int seed, int milliseconds) throws InterruptedException {
    Random random = new Random(seed), own = new Random(random.nextLong());
    over = false;
    Thread heap = new Thread(() -> churnHeap(own), "heap");
    heap.start();
    begin(seed);
    long deadline = System.nanoTime() + milliseconds * 1_000_000L;
    while (System.nanoTime() < deadline) storm(random, deadline);
    over = true;
    heap.join();
    end();
    Runtime.getRuntime().gc();
    report(threads.getAndSet(0), overflows.getAndSet(0));
  }

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      System.err.println("in " + thread.getName());
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    System.loadLibrary("soak");
    prepare();
    visit(0);
    for (int i = 0; i < RESIDENTS; i++) {
      Random own = new Random(i);
      Thread resident = new Thread(() -> reside(own), "pool-2-thread-" + i);
      resident.setDaemon(true);
      resident.start();
    }
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      round(Integer.parseInt(words[0]), Integer.parseInt(words[1]));
    }
  }
}

import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Churn BALLAST_MB SECONDS: threads wake, recurse, wait deep in their stacks, overflow and exit
 * while waves of others force trims and regrowth. Prints NAME=VALUE lines.
 */
public class Churn {
  static final AtomicInteger wrong = new AtomicInteger(), finished = new AtomicInteger();

  static long sumTo(int n) {
    if (n == 0) {
      LockSupport.parkNanos(100_000);
      return 0;
    }
    return n + sumTo(n - 1);
  }

  static void work(Random random, boolean overflows) {
    for (int round = random.nextInt(6); round >= 0; round--) {
      LockSupport.parkNanos(random.nextInt(20_000_000));
      int n = random.nextInt(100);
      if (sumTo(n) != n * (n + 1L) / 2)
        wrong.incrementAndGet();
    }
    if (overflows && Storm.depth() < 100)
      wrong.incrementAndGet();
    finished.incrementAndGet();
  }

  public static void main(String[] args) throws Exception {
    work(new Random(0), false);
    if (!Space.ballast(Integer.parseInt(args[0])))
      throw new AssertionError("no room for ballast");
    long deadline = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000_000L;
    Random seeds = new Random(1);
    int started = 1;
    while (System.nanoTime() < deadline) {
      BlockingQueue<Object> gate = new ArrayBlockingQueue<>(1);
      Thread[] wave = new Thread[100 + seeds.nextInt(200)];
      for (int i = 0; i < wave.length; i++, started++) {
        Random random = new Random(seeds.nextLong());
        // A family that has overflowed is not trimmed again, so each that does is a new one.
        boolean overflows = seeds.nextInt(50) == 0;
        String family = overflows ? "diver-" + Long.toString(seeds.nextLong(), 36) : "churn-";
        wave[i] = new Thread(() -> {
          while (gate.isEmpty() && random.nextInt(40) != 0) LockSupport.parkNanos(30_000_000);
          work(random, overflows);
        }, family + i);
        wave[i].start();
      }
      gate.add(gate);
      for (Thread thread : wave) thread.join();
    }
    System.out.println("unfinished=" + (started - finished.get()) + "\nwrong=" + wrong.get());
  }
}

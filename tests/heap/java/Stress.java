import java.util.Arrays;
import java.util.Random;

/**
 * Stress SEED [android8]: clamps, by request and by failing calls, against threads that allocate,
 * collect and hold critical arrays. Large arrays land in what the clamps have freed.
 */
public class Stress {
  static volatile boolean over;

  static void check(boolean condition) {
    if (!condition)
      throw new AssertionError("an object has changed");
  }

  static void allocate(Random random) {
    Live live = new Live(1 + random.nextInt(4));
    Object[] others = new Object[8];
    while (!over) {
      for (int i = 0; i < 200; i++) live.renew(random.nextInt(live.chunks.length));
      int at = random.nextInt(others.length);
      if (others[at] instanceof byte[])
        check(((byte[]) others[at])[0] == at);
      byte[] large = new byte[1 + random.nextInt(400_000)];
      large[0] = (byte) at;
      others[at] = random.nextBoolean() ? large : new Object[random.nextInt(200_000)];
    }
    check(live.intact());
  }

  static void collect(Random random) {
    while (!over) {
      Runtime.getRuntime().gc();
      Native.holdCritical(new byte[1], random.nextInt(5000));
    }
  }

  static void holdCritical(Random random) {
    while (!over) {
      byte[] array = new byte[1 + random.nextInt(8000)];
      Arrays.fill(array, (byte) random.nextInt());
      check(Native.holdCritical(array, random.nextInt(2000)));
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    Random random = new Random(Long.parseLong(args[0]));
    if (args.length > 1)
      Native.actAsAndroid8();
    Thread[] threads = new Thread[5 + random.nextInt(3)];
    for (int i = 0; i < threads.length; i++) {
      Random own = new Random(random.nextLong());
      threads[i] = new Thread(
          i == 0 ? () -> collect(own) : i <= 2 ? () -> holdCritical(own) : () -> allocate(own));
      threads[i].start();
    }
    int clamps = 0;
    for (int round = 0; round < 16; round++) {
      Thread.sleep(random.nextInt(20));
      int before = Cases.limit();
      if (random.nextBoolean()) {
        Native.shrink(before - 1 - random.nextInt(30));
      } else {
        Native.exhaust(32 << 10);
        Native.getInCritical(new byte[10], 33 + random.nextInt(20));
      }
      if (Cases.limit() < before)
        clamps++;
    }
    over = true;
    for (Thread thread : threads) thread.join();
    Cases.say("clamps", clamps);
    Cases.say("limit", Cases.limit());
  }
}

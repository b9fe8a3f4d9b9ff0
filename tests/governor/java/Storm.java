import java.io.File;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Storm BALLAST_MB MOST [count]: parks threads until one is refused. With "count" that is all.
 * Otherwise every 40th then overflows its stack twice, and all exit. Prints NAME=VALUE lines.
 */
public class Storm {
  static final Semaphore started = new Semaphore(0);
  static final AtomicInteger overflows = new AtomicInteger();

  // The handler keeps ART from inlining it, which would make each stack trace ten times as long.
  static void recurse(int[] depth) {
    try {
      depth[0]++;
      recurse(depth);
    } catch (IllegalStateException never) {
      depth[0] = 0;
    }
  }

  /** The frames that fit on the calling thread's stack. */
  static int depth() {
    int[] depth = {0};
    try {
      recurse(depth);
    } catch (StackOverflowError expected) {
      overflows.incrementAndGet();
    }
    return depth[0];
  }

  static final class Parked extends Thread {
    final CountDownLatch released;
    final boolean overflow;
    int depth;

    Parked(String name, CountDownLatch released, boolean overflow) {
      super(name);
      this.released = released;
      this.overflow = overflow;
    }

    Parked begin() {
      start();
      started.acquireUninterruptibly();
      return this;
    }

    int end() throws InterruptedException {
      released.countDown();
      join();
      return depth;
    }

    @Override
    public void run() {
      started.release();
      try {
        released.await();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      if (overflow)
        depth = Math.min(depth(), depth());
    }
  }

  static int depthOfNewThread(String name) throws InterruptedException {
    return new Parked(name, new CountDownLatch(0), true).begin().end();
  }

  /** Lets the JIT, if there is one, compile the recursion, so that its frames keep one size. */
  static int settledDepth(String name) throws InterruptedException {
    for (int i = 0; i < 10; i++) {
      depthOfNewThread("warm-up");
      Thread.sleep(10);
    }
    return depthOfNewThread(name);
  }

  static int settledKb() throws InterruptedException {
    // A joined Java thread is still on its stack for a moment, or for long on a busy machine.
    do Thread.sleep(50);
    while (new File("/proc/self/task").list().length > 20);
    new Parked("last", new CountDownLatch(1), false).begin().end();
    Runtime.getRuntime().gc();
    return Space.kbOutsideMalloc();
  }

  public static void main(String[] args) throws Exception {
    Parked[] threads = new Parked[Math.min(Integer.parseInt(args[1]), 20_000)];
    boolean countOnly = args.length > 2;
    if (!countOnly)
      System.out.println("calm_depth=" + settledDepth("calm"));
    Parked bystander = new Parked("com.example.app.bystander", new CountDownLatch(1), true).begin();
    Parked survivor = new Parked("pool-1-thread-0", new CountDownLatch(1), true).begin();
    if (!Space.ballast(Integer.parseInt(args[0])))
      throw new AssertionError("no room for ballast");
    if (!countOnly)
      System.out.println("kb_before=" + settledKb());

    CountDownLatch crowd = new CountDownLatch(1);
    int count = 0;
    String ending = "limit";
    try {
      for (; count < threads.length; count++) {
        boolean dives = count % 40 == 0;
        CountDownLatch released = dives ? new CountDownLatch(1) : crowd;
        threads[count] = new Parked("pool-1-thread-" + count, released, dives).begin();
      }
    } catch (OutOfMemoryError e) {
      ending = e.getMessage();
    }
    System.out.println("threads=" + count + "\nending=" + ending);
    if (countOnly)
      Runtime.getRuntime().halt(0);
    Runtime.getRuntime().gc(); // which copies the list of threads

    overflows.set(0);
    int deepest = 0;
    for (int i = 0; i < count; i += 40) deepest = Math.max(deepest, threads[i].end());
    System.out.println("uncaught=" + (2 * ((count + 39) / 40) - overflows.get()));
    System.out.println("storm_depth=" + deepest + "\nbystander_depth=" + bystander.end());
    for (int i = 0; i < count; i++) threads[i].end();
    threads = null;
    System.out.println("kb_after=" + settledKb());
    System.out.println("later_depth=" + depthOfNewThread("pool-1-thread-1"));
    System.out.println("survivor_depth=" + survivor.end());
  }
}

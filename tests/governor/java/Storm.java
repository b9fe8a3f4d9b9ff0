import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Storm BALLAST_MB MOST: parks threads until one is refused. Then every 40th overflows its stack
 * twice, and all exit. Prints what it saw as NAME=VALUE.
 */
public class Storm {
  static final Semaphore started = new Semaphore(0);
  static final AtomicInteger overflows = new AtomicInteger();

  static void recurse(int[] depth) {
    depth[0]++;
    recurse(depth);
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

  public static void main(String[] args) throws Exception {
    Parked[] threads = new Parked[Math.min(Integer.parseInt(args[1]), 20_000)];
    if (!Space.ballast(Integer.parseInt(args[0])))
      throw new AssertionError("no room for ballast");
    System.out.println("calm_depth=" + settledDepth("calm"));
    CountDownLatch divers = new CountDownLatch(1), rest = new CountDownLatch(1);
    CountDownLatch last = new CountDownLatch(1);
    Parked bystander = new Parked("com.example.app.bystander", divers, true).begin();
    Parked survivor = new Parked("pool-1-thread-0", last, true).begin();
    System.out.println("kb_before=" + Space.mappedKb());

    int count = 0;
    String ending = "limit";
    try {
      for (; count < threads.length; count++) {
        boolean dives = count % 40 == 0;
        threads[count] = new Parked("pool-1-thread-" + count, dives ? divers : rest, dives).begin();
      }
    } catch (OutOfMemoryError e) {
      ending = e.getMessage();
    }
    System.out.println("threads=" + count + "\nending=" + ending);

    overflows.set(0);
    divers.countDown();
    int deepest = 0;
    for (int i = 0; i < count; i += 40) deepest = Math.max(deepest, threads[i].end());
    System.out.println("bystander_depth=" + bystander.end() + "\nstorm_depth=" + deepest);
    System.out.println("uncaught=" + (2 * ((count + 39) / 40 + 1) - overflows.get()));
    rest.countDown();
    for (int i = 0; i < count; i++) threads[i].end();
    Thread.sleep(100); // a joined Java thread is still on its stack for a moment
    System.out.println("later_depth=" + depthOfNewThread("pool-1-thread-1"));
    last.countDown();
    System.out.println("survivor_depth=" + survivor.end());
    System.out.println("kb_after=" + Space.mappedKb());
  }
}

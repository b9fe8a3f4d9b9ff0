import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Fail HOW [FOLDER]: fails for real, on ART or HotSpot. FOLDER gets copies of /proc/self files. */
public class Fail {
  private static final int MOST_THREADS = 4000;
  private static final String MARKUP = "</script><img src=x onerror=document.title='owned'>";
  private static final byte[] BUFFER = new byte[1 << 16];

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "threads":
        startThreads(args[1]);
        break;
      case "overflow":
        recurse(0);
        break;
      case "heap":
        List<byte[]> kept = new ArrayList<>();
        while (true) kept.add(new byte[1 << 20]);
      default:
        deadlock();
    }
  }

  private static int recurse(int depth) {
    return recurse(depth + 1) + 1;
  }

  private static void start(String name, Runnable job) {
    Thread thread = new Thread(job, name);
    thread.setDaemon(true);
    thread.start();
  }

  private static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void saveProcFiles(String folder) throws IOException {
    for (String name : new String[] {"maps", "status", "limits"}) {
      try (InputStream in = new FileInputStream("/proc/self/" + name);
           OutputStream out = new FileOutputStream(folder + "/" + name)) {
        for (int got; (got = in.read(BUFFER)) > 0;) out.write(BUFFER, 0, got);
      }
    }
  }

  private static void startThreads(String folder) throws IOException {
    saveProcFiles(folder); // loads the classes while there is room
    CountDownLatch never = new CountDownLatch(1);
    try {
      for (int i = 0; i < MOST_THREADS; i++) start("push-" + i, () -> await(never));
    } catch (OutOfMemoryError e) {
      saveProcFiles(folder);
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  private static void lockBoth(Object first, Object second, CountDownLatch bothHold) {
    synchronized (first) {
      bothHold.countDown();
      await(bothHold);
      synchronized (second) {
        System.out.println("not deadlocked");
      }
    }
  }

  /** Two threads form a cycle, one waits on it, and one waits for a thread that merely sleeps. */
  private static void deadlock() throws InterruptedException {
    Object a = new Object(), b = new Object(), c = new Object();
    CountDownLatch bothHold = new CountDownLatch(2);
    start("left", () -> lockBoth(a, b, bothHold));
    start(MARKUP, () -> lockBoth(b, a, bothHold));
    bothHold.await();
    start("behind", () -> lockBoth(a, a, bothHold));
    synchronized (c) {
      start("patient", () -> lockBoth(c, c, bothHold));
      Thread.sleep(500);
      System.out.println("ready");
      Thread.sleep(60_000);
    }
  }
}

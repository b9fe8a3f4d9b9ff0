import android.content.Context;
import dev.headroom.Config;
import dev.headroom.Event;
import dev.headroom.Headroom;
import dev.headroom.Listener;
import dev.headroom.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** An app that installs Headroom and is not dumpable, as a release build is not. */
public final class ReportingApp implements Listener, Runnable, ThreadFactory {
  private final CountDownLatch storm = new CountDownLatch(1);
  private final CountDownLatch rivalHolds = new CountDownLatch(1);
  private final List<Executor> executors = new ArrayList<>();
  private final Object first = new Object();
  private final Object second = new Object();

  private static native void becomeUndumpable();

  @Override
  public void onEvent(Event event, Snapshot snapshot) {
    if (event == Event.STORM)
      storm.countDown();
  }

  @Override
  public Thread newThread(Runnable task) {
    return new Thread(task, "firebase-iid-executor");
  }

  @Override
  public void run() {}

  private void onPushMessage() {
    Executor executor = Executors.newSingleThreadExecutor(this);
    executors.add(executor); // the collector would shut it down
    executor.execute(this);
  }

  private void stormToTheEnd() throws InterruptedException {
    Headroom.addListener(this);
    try {
      for (int i = 0; i < 3000; i++) onPushMessage();
    } catch (OutOfMemoryError refused) {
      storm.await();
      System.out.println("saved " + Headroom.getFailureReportFile(new Context()));
    }
  }

  private static void enter(Object lock) {
    synchronized (lock) {
      throw new AssertionError("the lock was free");
    }
  }

  private final class Rival extends Thread {
    @Override
    public void run() {
      synchronized (second) {
        rivalHolds.countDown();
        enter(first);
      }
    }
  }

  private static final class Reporter extends Thread {
    @Override
    public void run() {
      String report = Headroom.report();
      for (int tries = 0; tries < 2000 && report.contains("\"deadlocks\":[]"); tries++) {
        report = Headroom.report();
      }
      System.out.print(report);
      System.out.flush();
      Runtime.getRuntime().halt(0);
    }
  }

  /** The main thread is older than Headroom, and yet is seen in its deadlock. */
  private void deadlock() throws InterruptedException {
    synchronized (first) {
      Thread rival = new Rival();
      rival.setName("a-rival-with-a-long-name");
      rival.start();
      rivalHolds.await();
      new Reporter().start();
      enter(second);
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    System.loadLibrary("monitors");
    Headroom.install(new Context(), Config.builder().minStackKb(512).heap(false).build());
    becomeUndumpable();
    if (arguments[0].equals("deadlock"))
      new ReportingApp().deadlock();
    new ReportingApp().stormToTheEnd();
    Runtime.getRuntime().halt(0);
  }
}

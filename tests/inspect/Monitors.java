import dalvik.annotation.optimization.FastNative;
import java.util.concurrent.CountDownLatch;

/** Deadlocks on ART: {@code Monitors ring|mixed|thin MEMBERS}, with two bystanders. */
public final class Monitors {
  private static native void lockMutex();

  /** ART cannot suspend a thread in such a call, so the thin locks that it holds stay thin. */
  @FastNative private static native void lockMutexUnsuspendably();

  private static CountDownLatch allHold;

  private static void meet() {
    allHold.countDown();
    while (allHold.getCount() > 0) pause(10);
  }

  private static void pause(long milliseconds) {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void enter(Object lock) {
    synchronized (lock) {
      throw new AssertionError("the lock was free");
    }
  }

  /**
   * In all but a plain ring, the last member holds a pthread mutex where the others hold a
   * monitor.
   */
  private static void member(String scene, Object[] locks, int index) {
    int last = scene.equals("ring") ? -1 : locks.length - 1;
    if (index == last) {
      lockMutex();
      meet();
      pause(200);
      enter(locks[0]);
    }
    synchronized (locks[index]) {
      meet();
      if (index + 1 == last && scene.equals("thin"))
        lockMutexUnsuspendably();
      if (index + 1 == last)
        lockMutex();
      enter(locks[(index + 1) % locks.length]);
    }
  }

  static void deadlock(String scene, int members) {
    System.loadLibrary("monitors");
    Object[] locks = new Object[members];
    allHold = new CountDownLatch(members);
    for (int i = 0; i < members; i++) locks[i] = new Object();
    for (int i = 0; i < members; i++) {
      int index = i;
      new Thread(() -> member(scene, locks, index), "member-" + i).start();
    }
    while (allHold.getCount() > 0) pause(10);
    for (int i = 0; i < 2 && !scene.equals("thin"); i++) {
      new Thread(() -> enter(locks[0]), "bystander-" + i).start();
    }
    new Thread(() -> pause(3600_000), "sleeper").start();
  }

  public static void main(String[] arguments) throws Exception {
    deadlock(arguments[0], Integer.parseInt(arguments[1]));
    System.out.println("ready");
    while (System.in.read() >= 0) continue;
    Runtime.getRuntime().halt(0);
  }
}

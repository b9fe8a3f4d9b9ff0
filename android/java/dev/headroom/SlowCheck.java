package dev.headroom;

/**
 * For a device whose allocator cannot be intercepted, so that a failing malloc is never heard of:
 * a thread that shrinks the heap ahead of need. It exists only there.
 */
final class SlowCheck extends Thread {
  /** Knows whether the user can see the app. */
  interface Visibility {
    boolean isInForeground();
  }

  static final long PERIOD_MILLIS = 5_000;
  private static final long BACKGROUND_MILLIS = 30_000;
  private static final int CONFIGURED_SHARE = 0;

  /** Null where there is no framework to ask, which counts as the foreground. */
  static volatile Visibility visibility;

  private static SlowCheck running;

  private SlowCheck() {
    super("headroom-check");
    setDaemon(true);
  }

  /** Starts or ends the thread, as the status requires. */
  static void follow(Status status) {
    setNeeded(status.isActive(Feature.HEAP) && !status.isActive(Feature.MALLOC_RESCUE));
  }

  static synchronized void setNeeded(boolean needed) {
    if (!needed && running != null) {
      running.interrupt();
      running = null;
    } else if (needed && running == null) {
      try {
        SlowCheck check = new SlowCheck();
        check.start();
        running = check;
      } catch (OutOfMemoryError e) {
        e.printStackTrace(); // the next install tries again
      }
    }
  }

  @Override
  public void run() {
    try {
      for (;;) {
        sleep(check() ? PERIOD_MILLIS : BACKGROUND_MILLIS);
      }
    } catch (InterruptedException e) {
      // It is not needed any more.
    }
  }

  /** Returns whether the app is in the foreground. */
  private static boolean check() {
    try {
      Visibility app = visibility;
      if (app != null && !app.isInForeground()) {
        return false;
      }
      Native.shrinkToShare(CONFIGURED_SHARE);
    } catch (RuntimeException | OutOfMemoryError e) {
      // Uncaught, this would end the app. The next check may fare better.
    }
    return true;
  }
}

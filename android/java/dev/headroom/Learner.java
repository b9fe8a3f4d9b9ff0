package dev.headroom;

import java.lang.ref.SoftReference;

/**
 * Tells the profile what only Java code can see: uncaught exceptions, and a heap that has run out.
 * It also has the profile saved now and then, since an app is killed and never exits. It has no
 * thread and no timer: the collector drives it.
 */
final class Learner implements Thread.UncaughtExceptionHandler {
  private static final int MOST_CAUSES = 16;

  private static boolean started;
  private static SoftReference<Object> lastResort;

  private final Thread.UncaughtExceptionHandler next;

  private Learner(Thread.UncaughtExceptionHandler next) {
    this.next = next;
  }

  static synchronized void start() {
    if (started) {
      return;
    }
    started = true;
    // Without Android's handler, an uncaught exception ends only its thread.
    Thread.UncaughtExceptionHandler next = Thread.getDefaultUncaughtExceptionHandler();
    if (next != null) {
      Thread.setDefaultUncaughtExceptionHandler(new Learner(next));
    }
    lastResort = new SoftReference<>(new HeapSentinel());
    new CollectionSentinel();
  }

  @Override
  public void uncaughtException(Thread thread, Throwable error) {
    try {
      if (isOutOfHeap(error)) {
        Native.noteHeapExhausted();
      }
    } finally {
      Native.noteCrash();
      next.uncaughtException(thread, error);
    }
  }

  /** ART throws the same class when it cannot start a thread. */
  private static boolean isOutOfHeap(Throwable error) {
    for (int i = 0; error != null && i < MOST_CAUSES; i++, error = error.getCause()) {
      String message = error instanceof OutOfMemoryError ? error.getMessage() : null;
      if (message != null
          && (message.startsWith("Failed to allocate") || message.startsWith("OutOfMemoryError"))) {
        return true;
      }
    }
    return false;
  }

  /** ART clears soft references only as its last try before an OutOfMemoryError, caught or not. */
  private static final class HeapSentinel {
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
      Native.noteHeapExhausted();
      lastResort = new SoftReference<>(new HeapSentinel());
    }
  }

  /** Is garbage from the start, and so is finalized after each collection. */
  private static final class CollectionSentinel {
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
      Native.saveProfile(false);
      new CollectionSentinel();
    }
  }
}

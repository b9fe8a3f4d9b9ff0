package dev.headroom;

import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** The thread that calls listeners. It sleeps until something happens, and lives for good. */
final class Dispatcher implements Runnable {
  // Asking for a size keeps this thread's stack from being trimmed. ART adds 1 MB to it.
  private static final long STACK_BYTES = 4096;
  private static final long BATCH_MILLIS = 100;
  private static final Event[] EVENTS = Event.values();
  private static final CopyOnWriteArrayList<Listener> listeners = new CopyOnWriteArrayList<>();
  private static boolean started;

  private final long[] counts = new long[EVENTS.length];
  private final long[] delivered = new long[EVENTS.length];

  private Dispatcher() {
    Native.countEvents(delivered, false);
  }

  static synchronized void add(Listener listener) {
    listeners.addIfAbsent(Objects.requireNonNull(listener, "listener"));
    if (started || Native.load() != null) {
      return;
    }
    Thread thread = new Thread(null, new Dispatcher(), "headroom-events", STACK_BYTES);
    thread.setDaemon(true);
    try {
      thread.start();
      started = true;
    } catch (OutOfMemoryError e) {
      e.printStackTrace(); // the next listener tries again
    }
  }

  static void remove(Listener listener) {
    listeners.remove(listener);
  }

  @Override
  public void run() {
    for (;;) {
      System.arraycopy(delivered, 0, counts, 0, counts.length);
      Native.countEvents(counts, true);
      try {
        deliver(Snapshot.take());
      } catch (OutOfMemoryError e) {
        // The events are still due, and are tried again.
      }
      try {
        Thread.sleep(BATCH_MILLIS);
      } catch (InterruptedException e) {
        // A listener's interrupt is not meant to end this thread.
      }
    }
  }

  private void deliver(Snapshot snapshot) {
    // If pressure ended and came back, the last word must be the pressure.
    if (snapshot.isUnderPressure()) {
      deliverIfDue(Event.CALM, snapshot);
    }
    for (Event event : EVENTS) {
      deliverIfDue(event, snapshot);
    }
  }

  private void deliverIfDue(Event event, Snapshot snapshot) {
    if (delivered[event.ordinal()] == counts[event.ordinal()]) {
      return;
    }
    delivered[event.ordinal()] = counts[event.ordinal()];
    for (Listener listener : listeners) {
      try {
        listener.onEvent(event, snapshot);
      } catch (Throwable e) {
        e.printStackTrace();
      }
    }
  }
}

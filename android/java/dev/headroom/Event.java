package dev.headroom;

/** What a {@link Listener} hears of. */
public enum Event {
  // android/jni/report.c counts them in this order.

  /** A call found no addresses left, and Headroom began to act. */
  PRESSURE,
  /** Headroom took addresses back, or started a thread with a smaller stack. */
  RECLAIM,
  /** A call failed with its usual error. {@link Snapshot#getNote} says why. */
  REFUSAL,
  /** The pressure is over, and new threads have their full stacks again. */
  CALM,
  /** A family gained 100 threads within 20 seconds. {@link Headroom#report} says who made them. */
  STORM,
  /** A family only grows, or leaves exited threads unjoined. {@link Headroom#report} lists it. */
  LEAK,
  /**
   * A thread outgrew a stack that Headroom had shrunk, and its family has its full size from now
   * on. {@link Snapshot#getNote} names it.
   */
  OVERFLOW,
}

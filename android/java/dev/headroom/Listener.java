package dev.headroom;

/** Hears of storms, leaks and pressure, and of what Headroom does about them. */
public interface Listener {
  /**
   * Called on Headroom's own thread, shortly after the event and never inside the call that would
   * have failed. Like events within a tenth of a second are reported once. An exception is logged,
   * and goes no further.
   *
   * @param event what happened
   * @param snapshot the state now, which may have moved on since
   */
  void onEvent(Event event, Snapshot snapshot);
}

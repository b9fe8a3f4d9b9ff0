package dev.headroom;

/** libheadroom.so. The C side is android/jni, which registers these methods by name. */
final class Native {
  static final String NOT_INSTALLED = "Headroom is not installed";

  private static volatile boolean loaded;

  private Native() {}

  /** Returns why the library cannot be loaded, or null. The other methods need it loaded. */
  static synchronized String load() {
    try {
      if (!loaded) {
        System.loadLibrary("headroom");
      }
      loaded = true;
      return null;
    } catch (LinkageError | SecurityException e) {
      return "libheadroom.so did not load: " + e.getMessage();
    }
  }

  static boolean isLoaded() {
    return loaded;
  }

  /** Options that are not named get their defaults. Returns why nothing changed, or null. */
  static native String install(String[] names, String[] values);

  static native void uninstall();

  /** Null if the feature with this name is active. */
  static native String whyNot(String feature);

  /** Fills in the arrays as {@link Snapshot} reads them, and returns the number of families. */
  static native int snapshot(long[] totals, long[] familyFigures, byte[] texts);

  /** Null if it could not be made. */
  static native String report();

  /**
   * Fills in how often each {@link Event} has happened. With `wait`, it first waits until those
   * counts differ from the ones passed in.
   */
  static native void countEvents(long[] counts, boolean wait);

  /** Fills in the fields of headroom_sizes. */
  static native void sizes(long[] fields);

  // These three return null, or why they could not do it all. A share of 0 is the configured one.
  static native String shrinkHeap(int megabytes);

  static native String shrinkToShare(int percent);

  static native String releaseWebView();
  static native void setEnabled(boolean enabled);

  /** Unless `now`, only if there is news and the last save is old. Returns whether `now` worked. */
  static native boolean saveProfile(boolean now);

  static native void noteCrash();

  static native void noteHeapExhausted();
}

/** The process's address space. */
final class Space {
  static {
    System.loadLibrary("space");
  }

  /** Reserves addresses, as an app's libraries and graphics would. */
  static native boolean ballast(int megabytes);

  /** What is mapped, less what malloc holds, which it may keep long after a storm. */
  static native int kbOutsideMalloc();
}

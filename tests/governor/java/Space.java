/** The process's address space. */
final class Space {
  static {
    System.loadLibrary("space");
  }

  /** Reserves addresses, as an app's libraries and graphics would. */
  static native boolean ballast(int megabytes);

  static native int mappedKb();
}

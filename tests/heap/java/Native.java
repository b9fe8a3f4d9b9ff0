/** Native code that uses up addresses (allocating.c), and another library that clamps (rival.c). */
final class Native {
  static {
    System.loadLibrary("heap_test");
  }

  static final int MALLOC = 0, MMAP = 1, THREAD = 2;

  /** Allocates blocks until one fails or `most` have not. Returns their number. */
  static native int burst(int kilobytes, int most);

  /** The time that each of the first blocks of all bursts took, in microseconds. */
  static native int[] burstTimes();

  static native void freeBlocks(int count);

  /** Takes every free range of this size, in a way that Headroom does not hear of. */
  static native void exhaust(int kilobytes);

  /** Makes one call for this much on a thread that ART does not know. */
  static native boolean getUnattached(int call, int megabytes);

  /** Maps while this thread has stopped all of ART's. */
  static native boolean getWhileAllAreSuspended(int megabytes);

  static native boolean getInCritical(byte[] array, int megabytes);

  static native boolean getInForkedChild(int megabytes);

  /** Holds the array critical for a while. Returns whether its bytes were all the same. */
  static native boolean holdCritical(byte[] array, int microseconds);

  static native int mappedMb();

  /** headroom_shrink_heap(). */
  static native String shrink(int megabytes);

  /** A field of headroom_get_sizes(), by its place, in MB. */
  static native int size(int field);

  static final int SPACE = 0, MAPPED = 1, LIMIT = 2, RESERVED = 3, PEAK = 4, SPARE = 5;

  /** Shrinks the region space alone, as Patrons does. Returns its size afterwards. */
  static native int rivalClamp(int megabytes);

  /** Makes ART's clamp pass over the region space, as Android 8's does. */
  static native void actAsAndroid8();
}

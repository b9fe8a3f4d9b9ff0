import java.util.Arrays;

/** Small objects that stay alive, and know what they should hold. */
final class Live {
  static final int CHUNK = 4096 - 16;

  final byte[][] chunks;

  Live(int megabytes) {
    chunks = new byte[megabytes * 256][];
    for (int i = 0; i < chunks.length; i++) renew(i);
  }

  void renew(int i) {
    chunks[i] = new byte[CHUNK];
    Arrays.fill(chunks[i], (byte) i);
  }

  boolean intact() {
    for (int i = 0; i < chunks.length; i++) {
      byte[] chunk = chunks[i];
      for (int at = 0; at < CHUNK; at += 509) {
        if (chunk.length != CHUNK || chunk[at] != (byte) i)
          return false;
      }
    }
    return true;
  }

  /** Fills the heap until it throws, lets go, and returns the megabytes that fitted. */
  static int fillHeap() {
    Object[] list = null;
    int kilobytes = 0;
    try {
      for (;; kilobytes += 8) list = new Object[] {list, new byte[8192 - 32]};
    } catch (OutOfMemoryError expected) {
      list = null;
    }
    return kilobytes >> 10;
  }
}

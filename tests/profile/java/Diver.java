/**
 * Diver STEP...: does each step on a thread of its own, and prints what it saw as NAME=VALUE.
 *
 * <p>deep=KB and marked=KB recurse that far and swallow any error. other reports its stack. warm
 * lets the JIT compile the recursion. sized=KB passes that size to Thread's constructor.
 */
public class Diver {
  static {
    System.loadLibrary("depth");
  }

  /** Bytes from the top of this thread's stack to here. */
  static native int depth();

  /** The bytes of stack that this thread has, as libc tells it. */
  static native int size();

  /** Bytes from the top of the stack to the lowest one that has been written. */
  static native int written();

  static int recurse(int frames) {
    return frames == 0 ? depth() : recurse(frames - 1) | 1;
  }

  /** It calls native code only at the bottom, so that an overflow is found in Java code. */
  static int dive(int bytes) {
    int shallow = recurse(0), frame = (recurse(16) - shallow) / 16;
    return recurse(Math.max(0, (bytes - shallow) / frame));
  }

  static void act(String step, int kilobytes) {
    if (step.equals("warm")) {
      for (int i = 0; i < 3000; i++) recurse(50);
      return;
    }
    String ending = "returned";
    try {
      dive(kilobytes * 1024);
    } catch (StackOverflowError swallowed) {
      ending = "overflowed";
    }
    System.out.println(step + "=" + ending + "\n" + step + "_stack_kb=" + size() / 1024);
    if (ending.equals("returned"))
      System.out.println(step + "_used=" + written());
  }

  public static void main(String[] steps) throws InterruptedException {
    for (String step : steps) {
      String[] parts = (step + "=0").split("=");
      int kilobytes = Integer.parseInt(parts[1]);
      long size = parts[0].equals("sized") ? kilobytes * 1024L : 0;
      Thread thread = new Thread(null, () -> act(parts[0], kilobytes), parts[0] + "-1", size);
      thread.start();
      thread.join();
      Thread.sleep(parts[0].equals("warm") ? 300 : 2);
    }
  }
}

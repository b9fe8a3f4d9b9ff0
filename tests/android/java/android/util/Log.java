package android.util;

/** Stands in for logcat. */
public final class Log {
  public static int i(String tag, String message) {
    System.out.println("I/" + tag + ": " + message);
    return 0;
  }

  public static int w(String tag, String message) {
    System.out.println("W/" + tag + ": " + message);
    return 0;
  }
}

package android.app;

/** Stands in for the framework's class, as far as Headroom uses it. */
public class ActivityManager {
  public static class RunningAppProcessInfo {
    public static final int IMPORTANCE_FOREGROUND = 100, IMPORTANCE_CACHED = 400;
    public int importance;
  }

  public static volatile int importance, questions;

  public static void getMyMemoryState(RunningAppProcessInfo process) {
    process.importance = importance;
    questions++;
  }
}

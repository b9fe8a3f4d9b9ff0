// Loads a host and a patch on real ART, as plugin and hot-fix frameworks do, and calls their code.
//
//   Driver train PROFILE FILE            runs the file alone, and records ART's profile of it
//   Driver parent-first HOST PLUGIN      the plugin's loader asks the host's first
//   Driver child-first HOST PATCH        the patch goes in front of the host, in the host's loader
//   Driver late-patch HOST PATCH         the same, but only after app.Main.start() has run
import dalvik.system.BaseDexClassLoader;
import dalvik.system.PathClassLoader;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.function.IntUnaryOperator;

public final class Driver {
  private static final int TRAINING_ROUNDS = 5;
  private static final int TRAINING_CALLS = 600;
  private static final int LONG_LOOP = 1 << 26;
  // An ordinary input, one that makes code throw, and one that keeps a loop busy.
  private static final int[] INPUTS = {1, 0, LONG_LOOP};
  // A loader that was collected would close its dex files, and drop out of the profile.
  static ClassLoader kept;

  public static void main(String[] args) throws Exception {
    if (args[0].equals("train")) {
      train(args[1], args[2]);
      return;
    }
    ClassLoader loader = new PathClassLoader(args[1], null);
    if (args[0].equals("parent-first")) {
      // With the parent set afterwards, ART does not notice that the code was compiled without it.
      ClassLoader host = loader;
      loader = new PathClassLoader(args[2], null);
      field(ClassLoader.class, "parent").set(loader, host);
    } else {
      if (args[0].equals("late-patch")) {
        loader.loadClass("app.Main").getMethod("start").invoke(null);
      }
      putInFront(loader, new PathClassLoader(args[2], null));
    }
    for (int input : INPUTS) {
      if (input == LONG_LOOP) {
        watch(Thread.currentThread());
      }
      try {
        System.out.println("result " + entry(loader).applyAsInt(input));
      } catch (RuntimeException | LinkageError e) {
        System.out.println("threw " + e);
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static IntUnaryOperator entry(ClassLoader loader) throws Exception {
    return (IntUnaryOperator) loader.loadClass("app.Main").newInstance();
  }

  private static void train(String profile, String file) throws Exception {
    startProfiling(profile, new String[] {file});
    kept = new PathClassLoader(file, null);
    // ART saves a method's inline caches only once the JIT has taken it through all its tiers.
    for (int round = 0; round < TRAINING_ROUNDS; round++) {
      exercise(kept);
      do {
        Thread.sleep(2);
      } while (isJitBusy());
    }
  }

  private static void exercise(ClassLoader loader) throws Exception {
    for (int call = 0; call < TRAINING_CALLS; call++) {
      try {
        entry(loader).applyAsInt(1 + call % 7);
      } catch (IllegalStateException | ExceptionInInitializerError | NoClassDefFoundError e) {
        // Some methods always throw.
      }
    }
  }

  private static boolean isJitBusy() throws Exception {
    for (File task : new File("/proc/self/task").listFiles()) {
      try (BufferedReader stat = new BufferedReader(new FileReader(new File(task, "stat")))) {
        if (stat.readLine().contains("(Jit thread pool) R")) {
          return true;
        }
      } catch (IOException e) {
        // The thread has ended.
      }
    }
    return false;
  }

  private static void startProfiling(String profile, String[] files) throws Exception {
    Class<?> runtime = Class.forName("dalvik.system.VMRuntime");
    Class<?> text = String.class;
    Method since12;
    try {
      since12 =
          runtime.getDeclaredMethod("registerAppInfo", text, text, text, String[].class, int.class);
    } catch (NoSuchMethodException e) {
      runtime.getMethod("registerAppInfo", text, String[].class).invoke(null, profile, files);
      return;
    }
    since12.setAccessible(true);
    since12.invoke(runtime.getMethod("getRuntime").invoke(null), "app", profile, profile, files, 1);
  }

  private static Field field(Class<?> owner, String name) throws Exception {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static void putInFront(ClassLoader host, ClassLoader patch) throws Exception {
    Field pathList = field(BaseDexClassLoader.class, "pathList");
    Field elements = field(pathList.getType(), "dexElements");
    Object[] front = (Object[]) elements.get(pathList.get(patch));
    Object[] back = (Object[]) elements.get(pathList.get(host));
    Object both = Array.newInstance(front[0].getClass(), front.length + back.length);
    System.arraycopy(front, 0, both, 0, front.length);
    System.arraycopy(back, 0, both, front.length, back.length);
    elements.set(pathList.get(host), both);
    kept = patch;
  }

  // Samples a thread's stack, as an app's watchdog does.
  private static void watch(Thread thread) {
    Thread watchdog = new Thread() {
      @Override
      public void run() {
        while (true) {
          java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
          thread.getStackTrace();
        }
      }
    };
    watchdog.setDaemon(true);
    watchdog.start();
  }
}

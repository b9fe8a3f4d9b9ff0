import android.content.Context;
import dev.headroom.AddressSpace;
import dev.headroom.Config;
import dev.headroom.Event;
import dev.headroom.Feature;
import dev.headroom.Headroom;
import dev.headroom.Listener;
import dev.headroom.Snapshot;
import java.util.concurrent.CountDownLatch;

/**
 * LearningApi STEP...: an app that does each step in turn, and prints what it saw as NAME=VALUE.
 */
public class LearningApi {
  static int fullDepth;
  static volatile Object held;

  public static void main(String[] steps) throws Exception {
    fullDepth = Storm.depthOfNewThread("stock");
    // As Android's does, it ends the process at once.
    Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
      @Override
      public void uncaughtException(Thread thread, Throwable error) {
        System.out.println("uncaught=" + error.getClass().getSimpleName());
        Runtime.getRuntime().halt(1);
      }
    });
    for (String step : steps) LearningApi.class.getDeclaredMethod(step).invoke(null);
    Runtime.getRuntime().halt(0);
  }

  static void onThread(final String name) throws InterruptedException {
    Thread thread = new Thread(name) {
      @Override
      public void run() {
        if (name.equals("crasher"))
          throw new IllegalStateException();
        if (name.equals("allocator"))
          allocate();
      }
    };
    thread.start();
    thread.join();
    Thread.sleep(20); // a joined Java thread is still on its stack for a moment
  }

  static void install() {
    Headroom.install(new Context(), Config.builder().stackSizeKb(256).heapFloorMb(64).build());
    System.out.println("why_not=" + Headroom.getStatus().whyNot(Feature.FIXED_STACKS));
  }

  static void work() throws InterruptedException {
    onThread("worker");
  }

  static void dive() throws InterruptedException {
    System.out.println("stack_kb=" + 1040L * Storm.depthOfNewThread("diver-7") / fullDepth);
  }

  static void diveAndListen() throws InterruptedException {
    final CountDownLatch heard = new CountDownLatch(1);
    Headroom.addListener(new Listener() {
      @Override
      public void onEvent(Event event, Snapshot snapshot) {
        if (event == Event.OVERFLOW)
          heard.countDown();
      }
    });
    dive();
    heard.await();
  }

  static void disable() {
    Headroom.setEnabled(false);
  }

  static void enable() {
    Headroom.setEnabled(true);
  }

  static void save() {
    System.out.println("saved=" + Headroom.saveProfile());
  }

  static void crash() throws InterruptedException {
    onThread("crasher");
  }

  static void clamp() {
    AddressSpace.shrinkHeap(1);
    System.out.println("limit_mb=" + (Runtime.getRuntime().maxMemory() >> 20));
  }

  static void allocate() {
    held = new byte[100 << 20];
    held = null;
  }

  static void allocateOrDie() throws InterruptedException {
    onThread("allocator");
  }

  static void allocateAndSwallow() throws InterruptedException {
    try {
      allocate();
    } catch (OutOfMemoryError swallowed) {
      System.out.println("swallowed=1");
    }
    collect();
  }

  static void collect() throws InterruptedException {
    for (int i = 0; i < 3; i++) {
      Runtime.getRuntime().gc();
      System.runFinalization();
    }
  }

  static void idle() throws InterruptedException {
    Thread.sleep(10_100);
  }
}

import java.util.concurrent.locks.LockSupport;

/**
 * For the picture of {@code top}: a few pools, and a backlog of messages that each get a thread.
 */
public final class PushStorm {
  private PushStorm() {}

  private static void start(String name, int count) {
    for (int i = 0; i < count; i++) {
      new Thread(() -> {
        while (true) LockSupport.park();
      }, name.replace("#", String.valueOf(i))).start();
    }
  }

  public static void main(String[] arguments) throws Exception {
    start("pool-1-thread-#", 24);
    start("OkHttp Dispatcher", 9);
    start("glide-source-thread-#", 4);
    System.out.println("ready");
    while (System.in.read() >= 0) {
      start("firebase-iid-executor", 17);
      System.out.println("ready");
    }
    Runtime.getRuntime().halt(0);
  }
}

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** As filler.c: {@code Filler FIRST}. */
public final class Filler implements Runnable {
  private static final int MOST_THREADS = 6000;

  @Override
  public void run() {
    while (true) LockSupport.park();
  }

  /** It counts aloud, since a JVM at a limit may die where it should throw. */
  private static void fill(int most, boolean aloud) {
    try {
      for (int count = 1; count <= most; count++) {
        new Thread(new Filler()).start();
        if (aloud)
          System.out.println(count);
      }
    } catch (OutOfMemoryError refused) {
      Runtime.getRuntime().halt(0);
    }
  }

  public static void main(String[] arguments) throws IOException {
    fill(Integer.parseInt(arguments[0]), false);
    System.out.println("ready");
    if (System.in.read() >= 0)
      fill(MOST_THREADS, true);
    Runtime.getRuntime().halt(0);
  }
}

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** As filler.c: {@code Filler FIRST}. */
public final class Filler implements Runnable {
  private static final int MOST_THREADS = 6000;

  @Override
  public void run() {
    while (true) LockSupport.park();
  }

  private static int fill(int most) {
    int count = 0;
    try {
      for (; count < most; count++) new Thread(new Filler()).start();
    } catch (OutOfMemoryError refused) {
      return count;
    }
    return count;
  }

  public static void main(String[] arguments) throws IOException {
    fill(Integer.parseInt(arguments[0]));
    System.out.println("ready");
    if (System.in.read() >= 0)
      System.out.println(fill(MOST_THREADS));
    Runtime.getRuntime().halt(0);
  }
}

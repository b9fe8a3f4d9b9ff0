import java.util.concurrent.atomic.AtomicLong;

/** Sums on threads, each of which also overflows its stack. */
public class Threads {
  static int recurse(int depth) {
    return recurse(depth + 1) + 1;
  }

  public static void main(String[] args) throws Exception {
    AtomicLong sum = new AtomicLong();
    Thread[] threads = new Thread[40];
    for (int i = 0; i < threads.length; i++) {
      int number = i;
      threads[i] = new Thread(() -> {
        try {
          recurse(0);
        } catch (StackOverflowError expected) {
          sum.addAndGet(number);
        }
      });
      threads[i].start();
    }
    for (Thread thread : threads) thread.join();
    System.out.println(sum);
  }
}

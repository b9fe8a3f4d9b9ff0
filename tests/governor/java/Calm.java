/** Calm: prints the nanoseconds that it takes to start and join a thread. */
public class Calm {
  static long time(int rounds) throws InterruptedException {
    long start = System.nanoTime();
    for (int i = 0; i < rounds; i++) {
      Thread thread = new Thread();
      thread.start();
      thread.join();
    }
    return (System.nanoTime() - start) / rounds;
  }

  public static void main(String[] args) throws Exception {
    time(500);
    System.out.println(time(2000));
  }
}

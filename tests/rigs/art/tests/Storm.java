import java.util.*;
import java.util.concurrent.*;

/**
 * Storm STACK_SIZE LIMIT: parks threads until OutOfMemoryError or LIMIT (at most 14,000), and
 * says what each of the first thousand cost.
 */
public class Storm {
  public static void main(String[] args) throws Exception {
    System.loadLibrary("proof");
    long stackSize = Long.parseLong(args[0]);
    int limit = Math.min(Integer.parseInt(args[1]), 14_000), sample = 1000;
    Semaphore started = new Semaphore(0);
    CountDownLatch never = new CountDownLatch(1);
    Runnable park = () -> {
      started.release();
      try {
        never.await();
      } catch (InterruptedException ignored) {
      }
    };

    Proof.status("VmSize"); // load the classes that measuring needs before measuring
    Map<String, Long> maps = Proof.artMappings();
    long vmSize = Proof.status("VmSize"), malloc = Proof.mallocBytes();
    long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    System.out.println("VmSize at start: " + vmSize / 1024 + " MiB");
    int count = 0;
    try {
      while (count < limit) {
        new Thread(null, park, "t" + count, stackSize).start();
        started.acquire();
        if (++count != sample)
          continue;
        heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory() - heap;
        malloc = Proof.mallocBytes() - malloc;
        System.out.printf("per thread: VmSize %.1f KiB, malloc %.1f KiB, Java heap %.1f KiB%n",
            (Proof.status("VmSize") - vmSize) / (double) sample, malloc / 1024.0 / sample,
            heap / 1024.0 / sample);
        for (Map.Entry<String, Long> now : Proof.artMappings().entrySet()) {
          long grown = now.getValue() - maps.getOrDefault(now.getKey(), 0L);
          if (grown >= 1024L * sample) {
            System.out.printf("per thread: %s %.1f KiB%n", now.getKey(), grown / 1024.0 / sample);
          }
        }
      }
      System.out.println(count + " threads: stopped at the limit");
    } catch (OutOfMemoryError e) {
      System.out.println(count + " threads: " + e);
    }
    Runtime.getRuntime().halt(0);
  }
}

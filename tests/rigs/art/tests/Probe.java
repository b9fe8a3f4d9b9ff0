import java.lang.reflect.Field;
import java.util.*;
import sun.misc.Unsafe;

/**
 * With no arguments: where successive threads allocate, and whether glibc reuses a dead thread's
 * stack. With one: what a thread with that stackSize gets.
 */
public class Probe {
  public static void main(String[] args) throws Exception {
    System.loadLibrary("proof");
    if (args.length == 1) {
      long[] seen = Proof.onThread(
          Long.parseLong(args[0]), () -> new long[] {Proof.stackSize(), Proof.overflow()});
      System.out.println(seen[0] / 1024 + " KiB, " + seen[1] + " frames");
      return;
    }

    Field field = Unsafe.class.getDeclaredField("THE_ONE");
    field.setAccessible(true);
    Unsafe unsafe = (Unsafe) field.get(null);
    int base = unsafe.arrayBaseOffset(Object[].class), threads = 20;
    Object[] objects = new Object[threads];
    java.util.concurrent.Semaphore allocated = new java.util.concurrent.Semaphore(0);
    for (int i = 0; i < threads; i++) {
      int slot = i;
      Thread thread = new Thread(() -> {
        objects[slot] = new Object();
        allocated.release();
        while (true) java.util.concurrent.locks.LockSupport.park();
      });
      thread.setDaemon(true);
      thread.start();
      allocated.acquire();
    }
    Set<Integer> regions = new HashSet<>();
    for (int i = 0; i < threads; i++) regions.add(unsafe.getInt(objects, base + 4L * i) >>> 18);
    System.out.println(
        threads + " live threads allocated in " + regions.size() + " regions of 256 KiB");

    Proof.onThread(0, () -> 0);
    Thread.sleep(100);
    System.out.println("stackSize -524288 just after a default thread exits: "
        + Proof.onThread(-512 * 1024, Proof::stackSize) / 1024 + " KiB");
  }
}

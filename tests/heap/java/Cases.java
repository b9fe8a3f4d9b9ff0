import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Cases NAME [NUMBER]: runs one method, which prints what it saw as NAME=VALUE. */
public class Cases {
  static final int BLOCK_KB = 8192, ALL = Integer.MAX_VALUE;
  static int number;

  static void say(String name, Object value) {
    System.out.println(name + "=" + value);
  }

  static int limit() {
    return (int) (Runtime.getRuntime().maxMemory() >> 20);
  }

  static int burstMb() {
    int megabytes = Native.burst(BLOCK_KB, ALL) * 8;
    say("after_failure", Native.burst(BLOCK_KB, ALL));
    return megabytes;
  }

  static void calm() throws Exception {
    say("limit_before", limit());
    Live live = new Live(20);
    Thread other = new Thread(() -> new Live(20));
    other.start();
    other.join();
    say("own_group", Thread.activeCount());
    say("probe", Native.burst(2000 << 10, 1) + Native.burst(1900 << 10, 2));
    say("intact", live.intact());
  }

  static void burst() {
    burstBeside(new Live(40));
  }

  static void burstBeside(Live live) {
    say("mb", burstMb());
    int[] times = Native.burstTimes();
    Native.freeBlocks(8);
    say("microseconds", Arrays.toString(times));
    if (number != 0)
      say("filled", Live.fillHeap());
    say("intact", live.intact());
  }

  static void burstBetweenCollections() throws Exception {
    Live live = new Live(40);
    Runtime.getRuntime().gc();
    Thread.sleep(300);
    burstBeside(live);
  }

  /** Patrons' policy, with each of its checks made at once instead of after 15 or 30 seconds. */
  static void patrons() {
    Live live = new Live(40);
    int megabytes = burstMb(), checks = 0;
    say("at_once", megabytes);
    for (int size = 1024; Native.mappedMb() > 4096 * 0.76 && size - 125 >= 384; checks++) {
      size = Native.rivalClamp(size - 125);
      megabytes += burstMb();
    }
    say("mb", megabytes);
    say("checks", checks);
    say("intact", live.intact());
  }

  static void eachCall() {
    for (int call : new int[] {Native.MALLOC, Native.MMAP, Native.THREAD}) {
      Native.exhaust(4096);
      say("got" + call, Native.getUnattached(call, 20));
      say("limit" + call, limit());
    }
    Native.exhaust(4096);
    say("critical", Native.getInCritical(new byte[100], 20));
    Native.exhaust(4096);
    say("array", new byte[20 << 20].length >> 20);
    say("limit_then", limit());
    Native.exhaust(4096);
    say("too_large", Native.getUnattached(Native.MMAP, 600));
  }

  /** ART maps a large array by itself, and puts it in the heap's reservation if that fails. */
  static void hugeArray() {
    Native.size(Native.SPARE);
    Native.exhaust(4096);
    byte[] array = new byte[number << 20];
    say("intact", new Live(40).intact() && array[array.length - 1] == 0);
  }

  static void suspended() {
    Native.size(Native.SPARE); // waits until the heap has been examined
    Native.exhaust(4096);
    say("suspended", Native.getWhileAllAreSuspended(20));
    for (int i = 0; i < 1000 && Native.size(Native.SPARE) == 0; i++)
      Native.holdCritical(new byte[1], 1000);
    say("afterwards", Native.getUnattached(Native.MMAP, 20));
  }

  static void forked() {
    Native.exhaust(4096);
    say("child", Native.getInForkedChild(100));
    say("limit_then", limit());
    say("parent", Native.getUnattached(Native.MMAP, 100));
  }

  /** The processor time that Headroom's thread has used to examine the heap. */
  static void setupCost() throws Exception {
    Native.size(Native.SPARE);
    for (File task : new File("/proc/self/task").listFiles()) {
      if (!firstWord(new File(task, "comm")).equals("headroom-heap"))
        continue;
      say("setup_microseconds", Long.parseLong(firstWord(new File(task, "schedstat"))) / 1000);
    }
  }

  static String firstWord(File file) throws IOException {
    try (BufferedReader reader = new BufferedReader(new FileReader(file))) {
      return reader.readLine().split(" ")[0];
    }
  }

  static void pastPeak() {
    say("intact", new Live(130).intact());
    Runtime.getRuntime().gc();
    say("mb", burstMb());
    say("peak", Native.size(Native.PEAK));
  }

  /** Idle threads hold a region each, so what is allocated after them lies high. */
  static void highRegions() throws Exception {
    Semaphore started = new Semaphore(0);
    for (int i = 0; i < 400; i++) {
      Thread holder = new Thread(() -> {
        Live held = new Live(0);
        started.release();
        while (held.intact()) LockSupport.park();
      });
      holder.setDaemon(true);
      holder.start();
      started.acquire();
    }
    Object[] unmovable = new Object[100_000];
    Live live = new Live(1);
    unmovable[unmovable.length - 1] = live;
    say("crowded", Native.shrink(16));
    say("limit_crowded", limit());
    Runtime.getRuntime().gc(); // which copies what lives to the first free regions, higher still
    say("high", Native.shrink(16));
    say("limit_high", limit());
    say("intact", unmovable[unmovable.length - 1] == live && live.intact());
    unmovable = null;
    for (int i = 0; i < 3; i++) Runtime.getRuntime().gc();
    say("at_last", Native.shrink(16));
  }

  static void rivalFirst() {
    say("rival", Native.rivalClamp(number));
    burst();
  }

  static void android8() {
    Native.actAsAndroid8();
    burst();
  }

  static void manual() {
    int before = Native.mappedMb();
    say("result", Native.shrink(number));
    say("freed", before - Native.mappedMb());
    say("total", Runtime.getRuntime().totalMemory() >> 20);
    String[] names = {"space", "mapped", "heap_limit", "reserved", "peak", "spare"};
    for (int i = 0; i < names.length; i++) say(names[i], Native.size(i));
    say("really_mapped", Native.mappedMb());
  }

  /** Grows by NUMBER megabytes, none of which would fail. */
  static void grow() {
    say("mb", 8 * Native.burst(BLOCK_KB, (number - Native.mappedMb()) / 8));
    say("mapped", Native.mappedMb());
  }

  public static void main(String[] args) throws Exception {
    number = args.length > 1 ? Integer.parseInt(args[1]) : 0;
    Cases.class.getDeclaredMethod(args[0]).invoke(null);
    say("limit", limit());
  }
}

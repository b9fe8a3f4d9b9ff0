import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.regex.*;
import java.util.stream.*;

/** Checks that the runtime does what Headroom's tests will need. Exits non-zero if not. */
public class Proof {
  static native int add(int a, int b);
  static native long stackSize();
  static native int callFromNativeThread();
  static native String artMaps();
  static native long mallocBytes();

  /** Bytes that ART has mapped, by the name it gave the mapping. */
  static Map<String, Long> artMappings() {
    Map<String, Long> bytes = new TreeMap<>();
    Matcher m = Pattern.compile("MemMap: 0x(\\w+)-0x(\\w+) prot=\\w+ (.*)\\]").matcher(artMaps());
    while (m.find()) {
      bytes.merge(
          m.group(3), Long.parseLong(m.group(2), 16) - Long.parseLong(m.group(1), 16), Long::sum);
    }
    return bytes;
  }

  /** A field of /proc/self/status, in KiB. */
  static long status(String field) throws IOException {
    for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
      if (line.startsWith(field + ":"))
        return Long.parseLong(line.replaceAll("\\D", ""));
    }
    throw new IOException(field);
  }

  static int fromNative() {
    return 42;
  }

  static int depth;
  static void recurse() {
    depth++;
    recurse();
  }

  static int overflow() {
    depth = 0;
    try {
      recurse();
    } catch (StackOverflowError e) {
      return depth;
    }
    return -1;
  }

  static void check(String what, boolean ok, Object detail) {
    System.out.println((ok ? "ok   " : "FAIL ") + what + ": " + detail);
    if (!ok)
      System.exit(1);
  }

  static <T> T onThread(long stackSize, Callable<T> body) throws Exception {
    FutureTask<T> task = new FutureTask<>(body);
    Thread thread = new Thread(null, task, "proof", stackSize);
    thread.start();
    thread.join();
    return task.get();
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("proof");
    check("System.loadLibrary", add(40, 2) == 42, add(40, 2));

    // Smallest first: glibc may reuse the stack of the thread that exited last, if it is big
    // enough.
    for (long size : new long[] {-896 * 1024, -512 * 1024, 0}) {
      long[] seen = onThread(size, () -> new long[] {overflow(), stackSize()});
      check("StackOverflowError, stackSize " + size, seen[0] > 0 && seen[1] == size + 1040 * 1024,
          seen[0] + " frames in " + seen[1] / 1024 + " KiB");
    }

    String name = onThread(0, () -> Thread.currentThread().getName());
    check("start/join", name.equals("proof"), name);

    AtomicInteger sum = new AtomicInteger();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(8, 8, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    IntStream.rangeClosed(1, 1000).forEach(i -> pool.execute(() -> sum.addAndGet(i)));
    pool.shutdown();
    check("ThreadPoolExecutor", pool.awaitTermination(30, TimeUnit.SECONDS) && sum.get() == 500500,
        sum);

    String text = Stream.of("b,a".split("\\s*,"))
                      .sorted()
                      .map(String::toUpperCase)
                      .collect(Collectors.joining())
        + String.format(" %,d %.2f", 1234567, Math.PI);
    check("streams, regex, format", text.equals("AB 1,234,567 3.14"), text);

    String date =
        new java.text.SimpleDateFormat("yyyy MMM", Locale.US).format(new Date(86_400_000));
    check("ICU", date.equals("1970 Jan"), date);

    check("AttachCurrentThread", callFromNativeThread() == 42, 42);

    int frames = overflow();
    check("StackOverflowError, main", frames > 0, frames + " frames");

    byte[][] live = new byte[50_000][];
    for (int i = 0; i < 2_000_000; i++) { // 2 GB through a 50 MB live set
      int slot = i % live.length;
      if (live[slot] != null && live[slot][0] != (byte) (i - live.length))
        check("GC", false, i);
      live[slot] = new byte[1000];
      live[slot][0] = (byte) i;
    }
    String collections = dalvik.system.VMDebug.getRuntimeStat("art.gc.gc-count");
    check("GC", Integer.parseInt(collections) > 0, collections + " collections");

    String region = "main space (region space)";
    if (Arrays.asList(args).contains("cmc")) {
      check("no region space", !artMappings().containsKey(region), "mark-compact collector");
      return;
    }
    long before = artMappings().get(region), vmSize = status("VmSize");
    check("region space", before > 0, (before >> 20) + " MiB");

    // What an app without largeHeap does at start-up; needs -XX:HeapGrowthLimit below -Xmx.
    dalvik.system.VMRuntime.getRuntime().clampGrowthLimit();
    Runtime.getRuntime().gc();
    long after = artMappings().get(region);
    check("clampGrowthLimit", after == 2 * Runtime.getRuntime().maxMemory(),
        (after >> 20) + " MiB, VmSize fell by " + (vmSize - status("VmSize")) / 1024 + " MiB");
  }
}

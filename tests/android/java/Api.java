import dev.headroom.Config;
import dev.headroom.Event;
import dev.headroom.Feature;
import dev.headroom.Headroom;
import dev.headroom.Listener;
import dev.headroom.Snapshot;
import dev.headroom.Status;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Api CASE [ARGUMENT]: runs the method of that name, which throws if the Java API misbehaves. */
public class Api {
  static final Config STACKS_ONLY = Config.builder().heap(false).build();
  static String argument;

  public static void main(String[] args) throws Exception {
    argument = args[args.length - 1];
    try {
      Api.class.getDeclaredMethod(args[0]).invoke(null);
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  static void check(boolean condition, Object seen) {
    if (!condition) {
      throw new AssertionError(seen);
    }
  }

  /** Checks the stack of a new thread of this name, by how deep it can recurse. */
  static void checkStack(String name, int fullDepth, int kilobytes) throws Exception {
    int seen = (int) (1040L * Storm.depthOfNewThread(name) / fullDepth);
    check(seen > kilobytes - 40 && seen < kilobytes + 8, name + " has about " + seen + "K");
  }

  static final class Failures implements Headroom.FailureCallback {
    final List<String> reasons = new ArrayList<>();

    @Override
    public void onFailure(String reason) {
      reasons.add(reason);
    }
  }

  static final class Events implements Listener {
    final BlockingQueue<Event> heard = new LinkedBlockingQueue<>();

    @Override
    public void onEvent(Event event, Snapshot snapshot) {
      if (Thread.currentThread().getName().equals("headroom-events")) {
        heard.add(event);
      }
      if (event == Event.PRESSURE) {
        throw new IllegalStateException("a listener's own bug");
      }
    }

    void await(Event wanted) throws InterruptedException {
      for (Event event; (event = heard.poll(20, TimeUnit.SECONDS)) != wanted;) {
        check(event != null, "no " + wanted);
      }
    }
  }

  static void leaveRoom(int megabytes) throws IOException {
    try (BufferedReader statm = new BufferedReader(new FileReader("/proc/self/statm"))) {
      int mappedMb = Integer.parseInt(statm.readLine().split(" ")[0]) / 256;
      Space.ballast(4096 - mappedMb - megabytes);
    }
  }

  /** Parks threads in about 150 MB, until one is refused or there are `most`. */
  static List<Storm.Parked> storm(CountDownLatch released, int most) throws IOException {
    leaveRoom(150);
    List<Storm.Parked> threads = new ArrayList<>();
    try {
      while (threads.size() < most) {
        int number = threads.size();
        threads.add(new Storm.Parked("push-" + number, released, number % 20 == 0).begin());
      }
    } catch (OutOfMemoryError expected) {
    }
    return threads;
  }

  static void end(CountDownLatch released, List<Storm.Parked> threads) throws Exception {
    released.countDown();
    for (Storm.Parked thread : threads) {
      check(thread.end() > 0 || !thread.overflow, "an overflow was not caught");
    }
  }

  static void statusSaysWhy() {
    check(!Headroom.getStatus().isInstalled() && Headroom.snapshot().getThreads() == 0, "early");
    Status status = Headroom.install(Config.DEFAULT);
    check(
        status.isActive(Feature.ELASTIC_STACKS) && status.isActive(Feature.MALLOC_RESCUE), status);
    check(status.whyNot(Feature.FIXED_STACKS).contains("no stack size"), status);

    status = Headroom.install(Config.builder().observe(true).minStackKb(8).build());
    check(status.getError().contains("min-stack takes a size from 64K"), status);
    check(status.isActive(Feature.ELASTIC_STACKS), status);
    status = Headroom.install(Config.builder().option("n\u00e9e\ud83d", "1").build());
    check(status.getError().contains("no option"), status);

    status = Headroom.install(Config.builder().observe(true).build());
    check(
        status.isInstalled() && status.whyNot(Feature.ELASTIC_STACKS).contains("observe"), status);
    check(Headroom.install(Config.DEFAULT).isActive(Feature.ELASTIC_STACKS), "defaults are back");
    Headroom.uninstall();
    check(!Headroom.getStatus().isInstalled(), Headroom.getStatus());
  }

  static void contextWithoutFiles() {
    Status status = Headroom.install(new android.content.Context() {
      @Override
      public java.io.File getNoBackupFilesDir() {
        throw new RuntimeException("No data directory found for package");
      }
    });
    check(status.isActive(Feature.ELASTIC_STACKS), status);
  }

  static void fixedSizeAndRules() throws Exception {
    int full = Storm.settledDepth("stock");
    Failures failures = new Failures();
    check(!Headroom.setThreadStackSize(8, failures) && failures.reasons.size() == 1, "too small");
    check(!Headroom.getStatus().isInstalled(), "a refused size installs nothing");
    check(Headroom.setThreadStackSize(512, failures) && failures.reasons.size() == 1, "512");
    checkStack("any", full, 512);

    // The kernel's name for these would be cut to 15 bytes, and be the same for all.
    Config rules = Config.builder()
                       .sizeThreads("com.example.network.*.small", 256)
                       .keepThreads("com.example.network.*.deep")
                       .build();
    Headroom.install(rules);
    checkStack("com.example.network.dispatcher.small", full, 256);
    checkStack("com.example.network.dispatcher.deep", full, 1040);
    checkStack("com.example.network.dispatcher", full, 512);

    Headroom.install(Config.DEFAULT);
    checkStack("com.example.network.second.small", full, 512);
    check(Headroom.setThreadStackSize(0, null), "0");
    checkStack("any", full, 1040);
  }

  static void listenerAndSnapshot() throws Exception {
    Events events = new Events();
    Headroom.addListener(events);
    Headroom.install(STACKS_ONLY);
    CountDownLatch released = new CountDownLatch(1);
    List<Storm.Parked> threads = storm(released, 3000);
    events.await(Event.PRESSURE);
    events.await(Event.RECLAIM);
    events.await(Event.REFUSAL);
    Snapshot full = Headroom.snapshot();
    Snapshot.Family family = full.getFamilies().get(0);
    check(full.isUnderPressure() && full.getThreads() == threads.size(), full);
    check(full.getReclaimedBytes() > 200 << 20 && full.getFreeBytes() < 100 << 20, full);
    check(family.getName().equals("push-#") && family.getThreads() == threads.size(), family);
    check(family.getStackBytes() < family.getFullStackBytes() / 4, family);
    end(released, threads);
    events.await(Event.CALM);
  }

  static void observingSaysWhatItWouldDo() throws Exception {
    Headroom.install(Config.builder().observe(true).heap(false).build());
    check(storm(new CountDownLatch(1), 3000).size() < 150, "it acted");
    String note = Headroom.snapshot().getNote();
    check(note.contains("would have trimmed") && note.contains("push-#"), note);
  }

  static void uninstallWithTrimmedThreads() throws Exception {
    int full = Storm.settledDepth("stock");
    Headroom.install(STACKS_ONLY);
    CountDownLatch released = new CountDownLatch(1);
    List<Storm.Parked> threads = storm(released, 300);
    check(threads.size() == 300 && Headroom.snapshot().getShrunkThreads() > 100, threads.size());
    Headroom.uninstall();
    end(released, threads);
    Thread.sleep(200);
    checkStack("push-0", full, 1040);
    Snapshot after = Headroom.snapshot();
    check(after.getThreads() == 0 && after.getFreeBytes() > 100 << 20, after);
  }

  /** Hooks libart's pthread_create, the first time. Returns the calls that the hook has seen. */
  static native int hookLikeAnotherSdk();

  /** The argument says whether the other SDK comes first, last or between two installs. */
  static void besideAnotherSdk() throws Exception {
    System.loadLibrary("other_sdk");
    Storm.depthOfNewThread("binds the slot");
    if (!argument.equals("first")) {
      Headroom.install(STACKS_ONLY);
    }
    hookLikeAnotherSdk();
    if (argument.equals("between")) {
      Headroom.uninstall();
    }
    Headroom.install(STACKS_ONLY);
    CountDownLatch released = new CountDownLatch(1);
    List<Storm.Parked> threads = storm(released, 250);
    check(threads.size() == 250 && Headroom.snapshot().getThreads() == 250, Headroom.snapshot());
    end(released, threads);
    Headroom.uninstall();
    Storm.depthOfNewThread("afterwards");
    int calls = hookLikeAnotherSdk(); // below Headroom, it also sees a call that is tried again
    check(calls >= 251 && calls < 260, calls);
  }

  static volatile boolean roundsOver;

  static int mappedAfterRounds(int rounds) throws Exception {
    roundsOver = false;
    Thread creator = new Thread() {
      @Override
      public void run() {
        for (int i = 0; !roundsOver && i < 20_000; i++) {
          try {
            new Storm.Parked("churn", new CountDownLatch(0), i % 500 == 0).begin().end();
          } catch (InterruptedException e) {
            throw new AssertionError(e);
          }
        }
      }
    };
    creator.start();
    Config config = Config.builder().keepThreads("render*").build();
    for (int i = 0; i < rounds; i++) {
      check(Headroom.install(config).getError() == null, i);
      Headroom.uninstall();
    }
    roundsOver = true;
    creator.join();
    Thread.sleep(100);
    Headroom.uninstall();
    return Space.kbOutsideMalloc();
  }

  static void rounds() throws Exception {
    int before = mappedAfterRounds(100), after = mappedAfterRounds(Integer.parseInt(argument));
    System.out.println("growth_kb=" + (after - before));
    check(after - before < 8192 && Headroom.snapshot().getThreads() == 0, after - before);
  }

  /** Installing must fail, for the reason that the argument is a part of. */
  static void refusal() throws Exception {
    int full = Storm.settledDepth("stock");
    Failures failures = new Failures();
    check(!Headroom.setThreadStackSize(256, failures), "it claimed to work");
    check(failures.reasons.get(0).contains(argument), failures.reasons);
    Status status = Headroom.install(Config.DEFAULT);
    for (Feature feature : Feature.values()) {
      check(status.whyNot(feature).contains(argument), status);
    }
    checkStack("any", full, 1040);
    check(Headroom.snapshot().getFamilies().isEmpty(), Headroom.snapshot());
    Headroom.uninstall();
  }

  static void installTime() {
    for (int i = 0; i < Integer.parseInt(argument); i++) {
      System.loadLibrary("copy" + i);
    }
    long start = System.nanoTime();
    System.loadLibrary("headroom");
    long loaded = System.nanoTime();
    Status status = Headroom.install(Config.DEFAULT);
    long end = System.nanoTime();
    check(status.isInstalled(), status);
    System.out.println(
        "load_us=" + (loaded - start) / 1000 + "\ninstall_us=" + (end - loaded) / 1000);
  }
}

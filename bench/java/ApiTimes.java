import android.content.Context;
import dev.headroom.AddressSpace;
import dev.headroom.Config;
import dev.headroom.Event;
import dev.headroom.Headroom;
import dev.headroom.Listener;
import dev.headroom.Snapshot;
import java.util.concurrent.CountDownLatch;

/**
 * ApiTimes THREADS FAMILIES RULES LIBRARIES: prints the nanoseconds that each method of the Java
 * API takes in a process of that size. The getters only read a field; toString() calls them all.
 */
public class ApiTimes implements Listener {
  static final int ROUNDS = 7;
  static final Context CONTEXT = new Context();
  static final Listener LISTENER = new ApiTimes();
  static int rules;
  static Config config;

  enum Call {
    CONFIG("`Config.Builder`, all the rules", ROUNDS),
    INSTALL("`install`, first, with loading", 1),
    INSTALL_AGAIN("`install`, again", ROUNDS),
    STACK_SIZE("`setThreadStackSize`", ROUNDS),
    STATUS("`getStatus`, as text", ROUNDS),
    SNAPSHOT("`snapshot`, as text", ROUNDS),
    REPORT("`report`", ROUNDS),
    REPORT_FILE("`getFailureReportFile`", ROUNDS),
    LISTEN("`addListener` and `removeListener`", ROUNDS),
    SAVE("`saveProfile`", ROUNDS),
    MEASURE("`AddressSpace.measure`, as text", ROUNDS),
    SHRINK("`AddressSpace.shrinkHeap`", 1),
    SHARE("`AddressSpace.shrinkToShare`", 1),
    WEBVIEW("`AddressSpace.releaseWebView`, no WebView", ROUNDS),
    SWITCH("`setEnabled`, off and on", ROUNDS),
    UNINSTALL("`uninstall`", 1);

    final String label;
    final int rounds;

    Call(String label, int rounds) {
      this.label = label;
      this.rounds = rounds;
    }
  }

  static void check(boolean worked) {
    if (!worked) {
      throw new AssertionError();
    }
  }

  static void make(Call call) {
    switch (call) {
      case CONFIG:
        Config.Builder builder = Config.builder();
        for (int i = 0; i < rules; i++) {
          builder.keepThreads("com.example.service" + i + ".*");
        }
        config = builder.build();
        break;
      case INSTALL:
      case INSTALL_AGAIN:
        check(Headroom.install(CONTEXT, config).getError() == null);
        break;
      case STACK_SIZE:
        check(Headroom.setThreadStackSize(512, null));
        break;
      case STATUS:
        Headroom.getStatus().toString();
        break;
      case SNAPSHOT:
        Headroom.snapshot().toString();
        break;
      case REPORT:
        check(Headroom.report() != null);
        break;
      case REPORT_FILE:
        Headroom.getFailureReportFile(CONTEXT);
        break;
      case LISTEN:
        Headroom.addListener(LISTENER);
        Headroom.removeListener(LISTENER);
        break;
      case SAVE:
        check(Headroom.saveProfile());
        break;
      case MEASURE:
        AddressSpace.measure().toString();
        break;
      case SHRINK:
        check(AddressSpace.shrinkHeap(384) == null);
        break;
      case SHARE:
        AddressSpace.shrinkToShare(1); // down to the floor
        break;
      case WEBVIEW:
        AddressSpace.releaseWebView();
        break;
      case SWITCH:
        Headroom.setEnabled(false);
        Headroom.setEnabled(true);
        break;
      case UNINSTALL:
        Headroom.uninstall();
        break;
    }
  }

  static void time(Call call) {
    long least = Long.MAX_VALUE;
    for (int round = 0; round < call.rounds; round++) {
      long start = System.nanoTime();
      make(call);
      least = Math.min(least, System.nanoTime() - start);
    }
    System.out.println(call.label + "=" + least);
  }

  @Override
  public void onEvent(Event event, Snapshot snapshot) {}

  public static void main(String[] args) throws Exception {
    int threads = Integer.parseInt(args[0]), families = Integer.parseInt(args[1]);
    rules = Integer.parseInt(args[2]);
    for (int i = 0; i < Integer.parseInt(args[3]); i++) {
      System.loadLibrary("copy" + i);
    }
    for (Call call : Call.values()) {
      for (int i = 0; call == Call.INSTALL_AGAIN && i < threads; i++) {
        int family = i % families;
        String name = "" + (char) ('a' + family % 26) + (char) ('a' + family / 26) + "-worker-" + i;
        new Storm.Parked(name, new CountDownLatch(1), false).begin();
      }
      time(call);
    }
    check(Headroom.snapshot().getFamilies().size() >= families);
    Runtime.getRuntime().halt(0);
  }
}

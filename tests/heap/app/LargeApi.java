import android.app.ActivityManager;
import android.app.ActivityManager.RunningAppProcessInfo;
import android.content.Context;
import dev.headroom.AddressSpace;
import dev.headroom.Config;
import dev.headroom.Event;
import dev.headroom.Feature;
import dev.headroom.Headroom;
import dev.headroom.Status;
import java.lang.reflect.Method;

/** LargeApi CASE: runs the method of that name, which throws if the heap's Java API misbehaves. */
public class LargeApi {
  public static void main(String[] args) throws Exception {
    LargeApi.class.getDeclaredMethod(args[0]).invoke(null);
  }

  static long limit() {
    return Runtime.getRuntime().maxMemory() >> 20;
  }

  static boolean hasThread(String name) {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals(name))
        return true;
    }
    return false;
  }

  static void growToPercent(int percent) {
    AddressSpace space = AddressSpace.measure();
    Api.check(
        Space.ballast((int) (space.getSize() * percent / 100 - space.getMapped() >> 20)), space);
  }

  static void controls() {
    Api.check(AddressSpace.shrinkHeap(256).contains("not installed"), "before installing");
    Status status = Headroom.install(Config.builder().heapFloorMb(100).heapStepMb(64).build());
    Api.check(status.isActive(Feature.HEAP) && !status.isActive(Feature.WEBVIEW), status);
    Api.check(hasThread("headroom-heap") && !hasThread("headroom-check"), "its threads");
    AddressSpace before = AddressSpace.measure();
    Api.check(before.getHeapReserved() == 1024 << 20 && before.getHeapSpare() == 824 << 20, before);
    Api.check(AddressSpace.shrinkHeap(Integer.MAX_VALUE) == null && limit() == 512, limit());
    Api.check(AddressSpace.shrinkHeap(400) == null && limit() == 400, limit());
    AddressSpace after = AddressSpace.measure();
    Api.check(after.getHeapLimit() == 400 << 20 && after.getHeapPeak() > 0, after);
    Api.check(before.getMapped() - after.getMapped() > 220 << 20, after);
    growToPercent(60);
    Api.check(AddressSpace.shrinkToShare(59) == null && limit() == 368, limit());
    Api.check(AddressSpace.shrinkHeap(-1).contains("floor") && limit() == 100, limit());
    Api.check(AddressSpace.releaseWebView().contains("has none"), "WebView");
  }

  static void onDemand() throws Exception {
    Api.Events events = new Api.Events();
    Headroom.install(Config.DEFAULT);
    Headroom.addListener(events);
    while (limit() == 512) Api.check(Space.ballast(4), "a mapping failed");
    while (events.heard.take() != Event.RECLAIM) continue;
    Api.check(limit() == 496, limit());
    byte[] tooLargeForAClamp = new byte[400 << 20], next = new byte[1 << 20];
    Api.check(limit() == 496 && tooLargeForAClamp.length > next.length, limit());
  }

  static void offAndOn() {
    Status status = Headroom.install(Config.builder().heap(false).build());
    Api.check(status.whyNot(Feature.HEAP).contains("off") && !hasThread("headroom-heap"), status);
    Api.check(AddressSpace.shrinkHeap(256) != null && limit() == 512, limit());
    for (int limit = 500; limit > 480; limit--) {
      Api.check(Headroom.install(Config.DEFAULT).isActive(Feature.HEAP), Headroom.getStatus());
      Api.check(AddressSpace.shrinkHeap(limit) == null && limit() == limit, limit());
      Headroom.uninstall();
      Api.check(!hasThread("headroom-heap") && AddressSpace.shrinkHeap(256) != null, "uninstalled");
    }
    Headroom.install(Config.builder().heapLimitMb(300).thresholdPercent(50).build());
    Api.check(limit() == 300, limit());
    growToPercent(52);
    Api.check(limit() < 300 && limit() > 240, limit());
  }

  /** The allocator here can be intercepted, so the check is started by hand. */
  static void slowCheck() throws Exception {
    Method setNeeded =
        Class.forName("dev.headroom.SlowCheck").getDeclaredMethod("setNeeded", boolean.class);
    setNeeded.setAccessible(true);
    Headroom.install(new Context());
    growToPercent(83);
    ActivityManager.importance = RunningAppProcessInfo.IMPORTANCE_CACHED;
    setNeeded.invoke(null, true);
    while (ActivityManager.questions == 0) Thread.sleep(1);
    Thread.sleep(50);
    Api.check(limit() == 512, "it acted in the background");
    setNeeded.invoke(null, false);
    ActivityManager.importance = RunningAppProcessInfo.IMPORTANCE_FOREGROUND;
    setNeeded.invoke(null, true);
    while (limit() == 512) Thread.sleep(1);
    Api.check(limit() >= 432 && limit() <= 464, limit());
    Headroom.uninstall();
    while (hasThread("headroom-check")) Thread.sleep(1);
  }
}

import dev.headroom.Headroom;
import dev.headroom.Snapshot;
import dev.headroom.sample.PushStorm;
import dev.headroom.sample.SampleApplication;
import java.util.concurrent.CountDownLatch;

/** PushBacklog with|without: the sample app's push storm, with room for 1,100 threads. */
public class PushBacklog {
  static final int ROOM_MB = 1100 * (1040 + 48) / 1024;
  static final int OTHER_THREADS = 30;

  public static void main(String[] args) throws Exception {
    if (args[0].equals("with")) {
      new SampleApplication().attach();
    }
    int calmDepth = Storm.settledDepth("calm");
    Api.leaveRoom(ROOM_MB);
    CountDownLatch afterwards = new CountDownLatch(1);
    Storm.Parked[] others = new Storm.Parked[OTHER_THREADS];
    for (int i = 0; i < others.length; i++) {
      others[i] = new Storm.Parked("OkHttp Dispatcher " + i, afterwards, true).begin();
    }

    PushStorm storm = new PushStorm();
    try {
      storm.deliver();
    } catch (OutOfMemoryError e) {
      Thread.sleep(200); // for the threads that did start
      System.out.println("handled=" + storm.getHandled() + "\ndied=" + e.getMessage());
      Runtime.getRuntime().halt(1);
    }
    while (storm.getHandled() < PushStorm.MESSAGES) {
      Thread.sleep(10);
    }
    Snapshot.Family largest = Headroom.snapshot().getFamilies().get(0);
    System.out.println("handled=" + storm.getHandled() + "\nfamily=" + largest.getName());

    afterwards.countDown();
    int leastDepth = Integer.MAX_VALUE;
    for (Storm.Parked other : others) {
      leastDepth = Math.min(leastDepth, other.end());
    }
    System.out.println("calm_depth=" + calmDepth + "\nleast_depth=" + leastDepth);
    Thread.sleep(150); // for the log
    storm.end();
  }
}

package dev.headroom.sample;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** A backlog of push messages, in a library that makes an executor for each and never ends it. */
public final class PushStorm implements ThreadFactory, Runnable {
  /** The size of the backlog that one real app died of. */
  public static final int MESSAGES = 1357;

  private final List<ExecutorService> executors = new ArrayList<>();
  private final AtomicInteger handled = new AtomicInteger();

  /** Delivers one backlog. Throws OutOfMemoryError if a thread is refused. */
  public synchronized void deliver() {
    for (int i = 0; i < MESSAGES; i++) {
      ExecutorService executor = Executors.newSingleThreadExecutor(this);
      executors.add(executor);
      executor.execute(this);
    }
  }

  /** Lets every thread end. */
  public synchronized void end() {
    for (ExecutorService executor : executors) {
      executor.shutdown();
    }
    executors.clear();
  }

  public int getHandled() {
    return handled.get();
  }

  @Override
  public Thread newThread(Runnable worker) {
    return new Thread(worker, "firebase-iid-executor");
  }

  @Override
  public void run() {
    handled.incrementAndGet();
  }
}

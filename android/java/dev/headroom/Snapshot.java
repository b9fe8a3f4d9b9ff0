package dev.headroom;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The governed threads and the address space, at one moment. */
public final class Snapshot {
  // The layout that android/jni/report.c writes.
  private static final int THREADS = 0, SHRUNK = 1, FREE = 2, RECLAIMED = 3, PRESSURE = 4;
  private static final int TOTALS = 5, MOST_FAMILIES = 256, FAMILY_FIGURES = 3;
  private static final int NOTE_BYTES = 512, NAME_BYTES = 64;

  private final long[] totals = new long[TOTALS];
  private final List<Family> families = new ArrayList<>();
  private String note = "";

  private Snapshot() {}

  static Snapshot take() {
    Snapshot snapshot = new Snapshot();
    if (!Native.isLoaded()) {
      return snapshot;
    }
    long[] figures = new long[MOST_FAMILIES * FAMILY_FIGURES];
    byte[] texts = new byte[NOTE_BYTES + MOST_FAMILIES * NAME_BYTES];
    int count = Native.snapshot(snapshot.totals, figures, texts);
    snapshot.note = textAt(texts, 0);
    for (int i = 0; i < count; i++) {
      String name = textAt(texts, NOTE_BYTES + i * NAME_BYTES);
      snapshot.families.add(new Family(name, figures, i * FAMILY_FIGURES));
    }
    return snapshot;
  }

  private static String textAt(byte[] texts, int start) {
    int end = start;
    while (texts[end] != 0) {
      end++;
    }
    return new String(texts, start, end - start, StandardCharsets.UTF_8);
  }

  /**
   * Counts the live threads that started while Headroom was installed.
   *
   * @return their number
   */
  public int getThreads() {
    return (int) totals[THREADS];
  }

  /**
   * Counts the threads that pressure has left with less than their full stack.
   *
   * @return their number
   */
  public int getShrunkThreads() {
    return (int) totals[SHRUNK];
  }

  /**
   * Measures the addresses that are not mapped.
   *
   * @return bytes, in ranges of any size
   */
  public long getFreeBytes() {
    return totals[FREE];
  }

  /**
   * Measures the stack that live threads have given up to pressure.
   *
   * @return bytes
   */
  public long getReclaimedBytes() {
    return totals[RECLAIMED];
  }

  /**
   * Says whether the app needs more addresses than it would have without Headroom.
   *
   * @return whether it does
   */
  public boolean isUnderPressure() {
    return totals[PRESSURE] != 0;
  }

  /**
   * Lists the families that have live threads.
   *
   * @return the families, largest first
   */
  public List<Family> getFamilies() {
    return Collections.unmodifiableList(families);
  }

  /**
   * Gives Headroom's latest explanation: what it first did, why a thread was refused, or in observe
   * mode what it would have done.
   *
   * @return a sentence for a log; empty until there has been something to explain
   */
  public String getNote() {
    return note;
  }

  @Override
  public String toString() {
    return getThreads() + " threads, " + getShrunkThreads() + " shrunk, "
        + (getReclaimedBytes() >> 20) + " MB reclaimed, " + (getFreeBytes() >> 20) + " MB free"
        + (families.isEmpty() ? "" : "; most are " + families.get(0))
        + (note.isEmpty() ? "" : "; " + note);
  }

  /** The threads that do one job: one name, digits aside, or one place in a native library. */
  public static final class Family {
    private final String name;
    private final long threads, fullStackBytes, stackBytes;

    private Family(String name, long[] figures, int at) {
      this.name = name;
      threads = figures[at];
      fullStackBytes = figures[at + 1];
      stackBytes = figures[at + 2];
    }

    /**
     * Names the family.
     *
     * @return such as {@code pool-#-thread-#}; for unnamed native threads, their library
     */
    public String getName() {
      return name;
    }

    /**
     * Counts its live threads.
     *
     * @return their number
     */
    public int getThreads() {
      return (int) threads;
    }

    /**
     * Measures the stack that a member has in calm.
     *
     * @return bytes, with the guard
     */
    public long getFullStackBytes() {
      return fullStackBytes;
    }

    /**
     * Measures the stack that a new member would get now.
     *
     * @return bytes, with the guard
     */
    public long getStackBytes() {
      return stackBytes;
    }

    @Override
    public String toString() {
      return name + " (" + threads + " at " + (stackBytes >> 10) + " KB)";
    }
  }
}

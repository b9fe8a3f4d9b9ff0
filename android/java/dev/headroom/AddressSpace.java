package dev.headroom;

/**
 * The process's addresses and its two large reservations, at one moment; and ways to release those
 * without waiting for a call to fail. A release is for good. Sizes are in bytes, and those of the
 * heap are 0 unless {@link Feature#HEAP} is active.
 */
public final class AddressSpace {
  // The fields of headroom_sizes.
  private static final int SIZE = 0, MAPPED = 1, HEAP_LIMIT = 2, HEAP_RESERVED = 3, HEAP_PEAK = 4;
  private static final int HEAP_SPARE = 5, WEBVIEW_SPARE = 6, FIELDS = 7;

  private final long[] sizes = new long[FIELDS];

  private AddressSpace() {}

  /**
   * Measures the process.
   *
   * @return the figures; all 0 if Headroom's library cannot be loaded
   */
  public static AddressSpace measure() {
    AddressSpace space = new AddressSpace();
    if (Native.load() == null) {
      Native.sizes(space.sizes);
    }
    return space;
  }

  /**
   * Lowers the Java heap's limit, which frees twice the difference. It stops at the heap's floor.
   *
   * @param megabytes the new limit
   * @return null if the limit is now that or less; otherwise a phrase that says why not
   */
  public static String shrinkHeap(int megabytes) {
    return Native.isLoaded() ? Native.shrinkHeap(Math.max(megabytes, 0)) : Native.NOT_INSTALLED;
  }

  /**
   * Shrinks the heap in steps, until no more than a share of the address space is in use.
   *
   * @param percent the share
   * @return null if that is so now; otherwise a phrase that says why not
   */
  public static String shrinkToShare(int percent) {
    return Native.isLoaded() ? Native.shrinkToShare(Math.max(percent, 1)) : Native.NOT_INSTALLED;
  }

  /**
   * Releases WebView's reservation. WebView can still load, if it then finds room by itself.
   *
   * @return null if it was released; otherwise a phrase that says why not
   */
  public static String releaseWebView() {
    return Native.isLoaded() ? Native.releaseWebView() : Native.NOT_INSTALLED;
  }

  /**
   * Gives the addresses that exist.
   *
   * @return 3 or 4 GiB in a 32-bit process, by its kernel
   */
  public long getSize() {
    return sizes[SIZE];
  }

  /**
   * Gives the addresses in use.
   *
   * @return the process's VmSize
   */
  public long getMapped() {
    return sizes[MAPPED];
  }

  /**
   * Gives the heap's limit.
   *
   * @return the same as {@link Runtime#maxMemory}
   */
  public long getHeapLimit() {
    return sizes[HEAP_LIMIT];
  }

  /**
   * Gives the addresses that the heap holds.
   *
   * @return twice its limit, or more
   */
  public long getHeapReserved() {
    return sizes[HEAP_RESERVED];
  }

  /**
   * Gives the heap's peak use since Headroom was installed.
   *
   * @return the most that was seen allocated, garbage included
   */
  public long getHeapPeak() {
    return sizes[HEAP_PEAK];
  }

  /**
   * Gives what the heap could release.
   *
   * @return the range above its floor and its objects
   */
  public long getHeapSpare() {
    return sizes[HEAP_SPARE];
  }

  /**
   * Gives what WebView could release.
   *
   * @return its reservation; 0 once that is released or WebView has loaded
   */
  public long getWebViewSpare() {
    return sizes[WEBVIEW_SPARE];
  }

  @Override
  public String toString() {
    return (getMapped() >> 20) + " of " + (getSize() >> 20) + " MB mapped; heap limit "
        + (getHeapLimit() >> 20) + " MB, peak " + (getHeapPeak() >> 20) + " MB; "
        + (getHeapSpare() + getWebViewSpare() >> 20) + " MB could be released";
  }
}

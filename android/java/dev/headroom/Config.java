package dev.headroom;

import java.io.File;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Headroom's options. An option that is not set has its default. Values are checked by {@code
 * install}, which names a bad one in its status and does not throw, so they may come from a server.
 */
public final class Config {
  /** Every option at its default. */
  public static final Config DEFAULT = builder().build();

  static final String STACK_SIZE = "stack-size";
  static final String REPORT = "report";
  static final String PROFILE = "profile";
  static final String APP_VERSION = "app-version";
  private static final String RULE = "rule";

  final Map<String, String> options;

  private Config(Map<String, String> options) {
    this.options = Collections.unmodifiableMap(new LinkedHashMap<>(options));
  }

  /**
   * Starts a configuration.
   *
   * @return a builder with every option at its default
   */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Starts a configuration from this one.
   *
   * @return a builder with these options
   */
  public Builder toBuilder() {
    Builder builder = new Builder();
    builder.options.putAll(options);
    return builder;
  }

  @Override
  public String toString() {
    return options.toString();
  }

  /**
   * Builds a {@link Config}.
   *
   * <p>A rule's pattern is a glob, such as {@code OkHttp*}, for a Java thread's full name or a
   * native thread's. {@code lib:libgame*.so} matches the threads that a library starts. The last
   * rule that matches wins.
   */
  public static final class Builder {
    private final Map<String, String> options = new LinkedHashMap<>();

    private Builder() {}

    /**
     * Changes nothing, and reports what would have been done. Off by default.
     *
     * @param observe whether to observe only
     * @return this builder
     */
    public Builder observe(boolean observe) {
      return option("observe", String.valueOf(observe));
    }

    /**
     * Takes back unused stack when a call would fail. On by default.
     *
     * @param elastic whether to do so
     * @return this builder
     */
    public Builder elastic(boolean elastic) {
      return option("elastic", String.valueOf(elastic));
    }

    /**
     * Sets the least that a stack is trimmed to, with its guard.
     *
     * @param kilobytes from 64; 128 by default
     * @return this builder
     */
    public Builder minStackKb(int kilobytes) {
      return option("min-stack", kilobytes + "K");
    }

    /**
     * Sets the room that is kept free under pressure, for mappings that cannot be intercepted.
     *
     * @param megabytes 32 by default
     * @return this builder
     */
    public Builder cushionMb(int megabytes) {
      return option("cushion", megabytes + "M");
    }

    /**
     * Gives every default-size thread a fixed stack, as {@link Headroom#setThreadStackSize} does.
     *
     * @param kilobytes from 64; 0, the default, for the platform's size
     * @return this builder
     */
    public Builder stackSizeKb(int kilobytes) {
      return option(STACK_SIZE, kilobytes + "K");
    }

    /**
     * Lowers the Java heap's limit when a call needs its addresses. On by default.
     *
     * @param heap whether to do so
     * @return this builder
     */
    public Builder heap(boolean heap) {
      return option("heap", String.valueOf(heap));
    }

    /**
     * Sets the least that the Java heap's limit is lowered to.
     *
     * @param megabytes 192 by default
     * @return this builder
     */
    public Builder heapFloorMb(int megabytes) {
      return option("heap-floor", megabytes + "M");
    }

    /**
     * Sets where {@link Headroom#report} is saved when a call finally fails.
     *
     * @param file null for nowhere; {@link Headroom#getFailureReportFile} by default
     * @return this builder
     */
    public Builder report(File file) {
      return option(REPORT, file == null ? "" : file.getAbsolutePath());
    }

    /**
     * Sets how many addresses the heap gives up at a time. Its limit falls by half as much.
     *
     * @param megabytes from 2; 32 by default
     * @return this builder
     */
    public Builder heapStepMb(int megabytes) {
      return option("heap-step", megabytes + "M");
    }

    /**
     * Lowers the heap's limit as Headroom is installed, though not below the floor.
     *
     * @param megabytes from 16; 0, the default, to leave it
     * @return this builder
     */
    public Builder heapLimitMb(int megabytes) {
      return option("heap-limit", megabytes + "M");
    }

    /**
     * Shrinks the heap on Android 8 too, by editing ART's records. Off by default, since this has
     * not run on a real Android 8.
     *
     * @param edit whether to do so
     * @return this builder
     */
    public Builder heapOnAndroid8(boolean edit) {
      return option("heap-android8", String.valueOf(edit));
    }

    /**
     * Releases WebView's reservation when nothing else is left. On by default.
     *
     * @param release whether to do so
     * @return this builder
     */
    public Builder webView(boolean release) {
      return option("webview", String.valueOf(release));
    }

    /**
     * Shrinks the heap before any call fails, once a share of the address space is in use.
     *
     * @param percent below 100; 0, the default, for never
     * @return this builder
     */
    public Builder thresholdPercent(int percent) {
      return option("threshold", percent + "%");
    }

    /**
     * Adds a rule: these threads keep the stack that they ask for.
     *
     * @param pattern which threads
     * @return this builder
     */
    public Builder keepThreads(String pattern) {
      return option(RULE, pattern + "=keep");
    }

    /**
     * Adds a rule: these threads may be trimmed, even if they ask for a size or a built-in rule
     * protects them.
     *
     * @param pattern which threads
     * @return this builder
     */
    public Builder trimThreads(String pattern) {
      return option(RULE, pattern + "=elastic");
    }

    /**
     * Adds a rule: these threads get this stack from the start.
     *
     * @param pattern which threads
     * @param kilobytes from 64
     * @return this builder
     */
    public Builder sizeThreads(String pattern, int kilobytes) {
      return option(RULE, pattern + "=" + kilobytes + "K");
    }

    /**
     * Sets where Headroom keeps what it learns. An app's processes may share the file.
     *
     * @param file by default {@code headroom.profile} in the app's no-backup folder
     * @return this builder
     */
    public Builder profile(File file) {
      return option(PROFILE, file.getPath());
    }

    /**
     * Names the version that crashes are counted against.
     *
     * @param version by default, each installed build is one
     * @return this builder
     */
    public Builder appVersion(String version) {
      return option(APP_VERSION, version);
    }

    /**
     * Turns Headroom off as {@link Headroom#setEnabled} does, and until that turns it on.
     *
     * @return this builder
     */
    public Builder disable() {
      return option("disable", "true");
    }

    /**
     * Sets any option by the name and in the form that {@code headroom run} takes. Rules add up.
     *
     * @param name such as {@code min-stack}
     * @param value such as {@code 256K}
     * @return this builder
     */
    public Builder option(String name, String value) {
      Objects.requireNonNull(value, "value");
      boolean adds = name.equals(RULE) && options.containsKey(RULE);
      options.put(name, adds ? options.get(RULE) + ";" + value : value);
      return this;
    }

    /**
     * Ends the configuration.
     *
     * @return the options as they are now
     */
    public Config build() {
      return new Config(options);
    }
  }
}

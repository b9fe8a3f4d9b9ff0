package dev.headroom;

import java.util.Map;

/** Installs and removes the governor, one request at a time. */
final class Installer {
  private static Config config = Config.DEFAULT;
  private static int fixedKilobytes; // from setThreadStackSize
  private static String error;

  private Installer() {}

  static synchronized Status install(Config wanted) {
    error = apply(wanted, fixedKilobytes);
    return watched();
  }

  /** Returns why the size does not apply, or null. */
  static synchronized String setThreadStackSize(int kilobytes) {
    Config.Builder others = Config.builder();
    for (Map.Entry<String, String> option : config.options.entrySet()) {
      if (!option.getKey().equals(Config.STACK_SIZE)) {
        others.option(option.getKey(), option.getValue());
      }
    }
    String problem = apply(others.build(), kilobytes);
    if (problem != null) {
      return problem;
    }
    error = null;
    fixedKilobytes = kilobytes;
    Status status = watched();
    return kilobytes == 0 ? null : status.whyNot(Feature.FIXED_STACKS);
  }

  static synchronized void uninstall() {
    config = Config.DEFAULT;
    fixedKilobytes = 0;
    error = null;
    SlowCheck.setNeeded(false);
    if (Native.isLoaded()) {
      Native.uninstall();
    }
  }

  private static Status watched() {
    Status status = status();
    SlowCheck.follow(status);
    return status;
  }

  static synchronized Status status() {
    return new Status(error);
  }

  /** Returns why nothing changed, or null. */
  private static String apply(Config wanted, int kilobytes) {
    boolean hasSize = wanted.options.containsKey(Config.STACK_SIZE);
    Map<String, String> options =
        (hasSize ? wanted : wanted.toBuilder().stackSizeKb(kilobytes).build()).options;
    String problem = Native.load();
    if (problem == null) {
      problem = Native.install(
          options.keySet().toArray(new String[0]), options.values().toArray(new String[0]));
    }
    if (problem == null) {
      config = wanted;
      Learner.start();
    }
    return problem;
  }
}

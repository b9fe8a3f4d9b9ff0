package dev.headroom;

import android.app.ActivityManager;
import android.app.ActivityManager.RunningAppProcessInfo;
import android.content.Context;
import android.util.Log;
import java.io.File;

/** All that needs the Android framework. Every other class runs on ART alone. */
final class AndroidApp implements Listener, SlowCheck.Visibility {
  private static final String TAG = "Headroom";
  private static final String REPORT_NAME = "headroom-report.json";
  private static final long RECLAIM_LOG_INTERVAL_NANOS = 5_000_000_000L;
  private static final AndroidApp LOGGER = new AndroidApp();

  private long nextReclaimLog = System.nanoTime();

  private AndroidApp() {}

  static File reportFile(Context context) {
    return new File(context.getNoBackupFilesDir(), REPORT_NAME);
  }

  static Status install(Context context, Config config) {
    Config.Builder builder = config.toBuilder();
    String name = "an app";
    try {
      name = context.getPackageName();
      addDefaults(context, config, builder);
    } catch (RuntimeException e) {
      // A process may have no data folder, or StrictMode may forbid a look at it.
      Log.w(TAG, "going on without the app's files: " + e);
    }
    SlowCheck.visibility = LOGGER;
    Status status = Installer.install(builder.build());
    Log.i(TAG, name + ": " + status);
    if (status.isInstalled()) {
      Dispatcher.add(LOGGER);
    }
    return status;
  }

  private static void addDefaults(Context context, Config given, Config.Builder builder) {
    if (!given.options.containsKey(Config.APP_VERSION)) {
      File apk = new File(context.getPackageCodePath());
      builder.appVersion(apk.length() + "-" + apk.lastModified());
    }
    File folder = context.getNoBackupFilesDir();
    if (folder != null && !given.options.containsKey(Config.REPORT)) {
      builder.report(new File(folder, REPORT_NAME));
    }
    if (folder != null && !given.options.containsKey(Config.PROFILE)) {
      builder.profile(new File(folder, "headroom.profile"));
    }
  }

  @Override
  public boolean isInForeground() {
    RunningAppProcessInfo process = new RunningAppProcessInfo();
    ActivityManager.getMyMemoryState(process);
    return process.importance <= RunningAppProcessInfo.IMPORTANCE_VISIBLE;
  }

  @Override
  public void onEvent(Event event, Snapshot snapshot) {
    if (event == Event.RECLAIM) {
      if (System.nanoTime() - nextReclaimLog < 0) {
        return;
      }
      nextReclaimLog = System.nanoTime() + RECLAIM_LOG_INTERVAL_NANOS;
    }
    Log.w(TAG, event + ": " + snapshot);
  }
}

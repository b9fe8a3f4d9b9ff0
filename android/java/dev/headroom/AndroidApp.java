package dev.headroom;

import android.app.ActivityManager;
import android.app.ActivityManager.RunningAppProcessInfo;
import android.content.Context;
import android.util.Log;
import java.io.File;

/** All that needs the Android framework. Every other class runs on ART alone. */
final class AndroidApp implements Listener, SlowCheck.Visibility {
  private static final String TAG = "Headroom";
  private static final long RECLAIM_LOG_INTERVAL_NANOS = 5_000_000_000L;
  private static final AndroidApp LOGGER = new AndroidApp();

  private long nextReclaimLog = System.nanoTime();

  private AndroidApp() {}

  static File reportFile(Context context) {
    return new File(context.getNoBackupFilesDir(), "headroom-report.json");
  }

  static Status install(Context context, Config config) {
    if (!config.options.containsKey(Config.REPORT) && context.getNoBackupFilesDir() != null) {
      config = config.toBuilder().report(reportFile(context)).build();
    }
    SlowCheck.visibility = LOGGER;
    Status status = Installer.install(withProfile(context, config));
    Log.i(TAG, context.getPackageName() + ": " + status);
    if (status.isInstalled()) {
      Dispatcher.add(LOGGER);
    }
    return status;
  }

  private static Config withProfile(Context context, Config config) {
    Config.Builder builder = config.toBuilder();
    File folder = context.getNoBackupFilesDir();
    if (!config.options.containsKey(Config.PROFILE) && folder != null) {
      builder.profile(new File(folder, "headroom.profile"));
    }
    if (!config.options.containsKey(Config.APP_VERSION)) {
      File apk = new File(context.getPackageCodePath());
      builder.appVersion(apk.length() + "-" + apk.lastModified());
    }
    return builder.build();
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

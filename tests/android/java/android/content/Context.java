package android.content;

/** Stands in for the framework's class, as far as Headroom and the sample use it. */
public class Context {
  /** Null, as on a device whose storage has failed, unless a test names a folder. */
  public java.io.File getNoBackupFilesDir() {
    String folder = System.getenv("NO_BACKUP_FILES");
    return folder == null ? null : new java.io.File(folder);
  }

  public String getPackageCodePath() {
    return System.getProperty("java.class.path");
  }

  public String getPackageName() {
    return "dev.headroom.sample";
  }
}

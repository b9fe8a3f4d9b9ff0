package dev.headroom;

import android.content.Context;
import java.io.File;

/**
 * Keeps an app alive when it runs out of address space for threads.
 *
 * <pre>
 * &#64;Override protected void attachBaseContext(Context base) {
 *   super.attachBaseContext(base);
 *   Headroom.install(base);
 * }</pre>
 *
 * <p>Nothing changes until a call would fail. Then Headroom takes back stack that waiting threads
 * have never used, and the call succeeds. Any thread may call these methods, and none of them
 * throws because of the device that it runs on.
 */
public final class Headroom {
  /** Hears why a request could not be met. */
  public interface FailureCallback {
    /**
     * Called once, on the thread that made the request, before that call returns.
     *
     * @param reason a sentence for a log
     */
    void onFailure(String reason);
  }

  private Headroom() {}

  /**
   * Installs Headroom with its defaults. Threads that are already running are not governed.
   *
   * @param context any of the app's contexts; it is not kept
   * @return what is active, and why the rest is not
   */
  public static Status install(Context context) {
    return install(context, Config.DEFAULT);
  }

  /**
   * Installs Headroom, and has it write what it does to logcat, under the tag {@code Headroom}. If
   * it is installed already, the new configuration replaces the old for threads that start later.
   *
   * @param context any of the app's contexts; it is not kept
   * @param config the options; if one has a bad value, nothing changes and the status names it
   * @return what is active, and why the rest is not
   */
  public static Status install(Context context, Config config) {
    return AndroidApp.install(context, config);
  }

  /**
   * Installs Headroom where there is no {@code Context}, as in a program run by {@code dalvikvm}.
   * It logs nothing.
   *
   * @param config the options; if one has a bad value, nothing changes and the status names it
   * @return what is active, and why the rest is not
   */
  public static Status install(Config config) {
    return Installer.install(config);
  }

  /**
   * Gives every default-size thread that starts from now on a fixed stack, whichever library starts
   * it. Threads that ask for a size keep it. This installs Headroom if need be, and holds through
   * later calls of {@code install}, unless their configuration has a stack size of its own.
   *
   * <p>Unlike the default behaviour, this exposes every user to stack overflows if the size is too
   * small.
   *
   * @param kilobytes the stack, from 64, where a Java thread normally has 1,040; 0 for that again
   * @param onFailure told why, if the size cannot be applied; may be null
   * @return whether the size applies
   */
  public static boolean setThreadStackSize(int kilobytes, FailureCallback onFailure) {
    String problem = Installer.setThreadStackSize(kilobytes);
    if (problem != null && onFailure != null) {
      onFailure.onFailure(problem);
    }
    return problem == null;
  }

  /**
   * Stops governing new threads and calls. Threads that are governed already run on safely, and the
   * few hooks that they need stay in place; a call after they have gone removes those too.
   * Listeners stay registered.
   */
  public static void uninstall() {
    Installer.uninstall();
  }

  /**
   * The remote switch. Off, Headroom only observes, and gives back what it can at once. The choice
   * is kept in the profile, so it holds from the start of later runs too. Turning it on does not
   * undo a back-off after repeated crashes, so pass on your server's setting at every start. It may
   * be called before {@code install}.
   *
   * @param enabled whether Headroom may act
   */
  public static void setEnabled(boolean enabled) {
    if (Native.load() == null) {
      Native.setEnabled(enabled);
    }
  }

  /**
   * Measures the live threads and writes the profile, as at the end of a test or before an upload.
   * Headroom also does so by itself from time to time.
   *
   * @return whether the file was written
   */
  public static boolean saveProfile() {
    return Native.isLoaded() && Native.saveProfile(true);
  }

  /**
   * Says what is active now.
   *
   * @return the status; before {@code install}, nothing is active
   */
  public static Status getStatus() {
    return Installer.status();
  }

  /**
   * Counts threads and addresses.
   *
   * @return the figures; no threads are counted before {@code install}
   */
  public static Snapshot snapshot() {
    return Snapshot.take();
  }

  /**
   * Describes the process: its threads by family, the code that created each, deadlocks, leaks,
   * limits, and what Headroom has done. It stops no thread, and takes a few milliseconds for each
   * hundred of them, so keep it off the main thread. {@code headroom explain} reads the result.
   *
   * @return one JSON object; null if the library did not load or no memory is left for the text
   */
  public static String report() {
    return Native.load() == null ? Native.report() : null;
  }

  /**
   * Says where {@link #install(Context)} has the report saved when a call finally fails. Look there
   * at the next start, send the file, and delete it.
   *
   * @param context any of the app's contexts
   * @return the file, which exists only after such a failure
   */
  public static File getFailureReportFile(Context context) {
    return AndroidApp.reportFile(context);
  }

  /**
   * Registers a listener for what happens from now on, unless it is registered already. The first
   * one starts Headroom's own thread, so add it before threads run short.
   *
   * @param listener the listener
   */
  public static void addListener(Listener listener) {
    Dispatcher.add(listener);
  }

  /**
   * Removes a listener. A call to it that has begun may still finish.
   *
   * @param listener the listener
   */
  public static void removeListener(Listener listener) {
    Dispatcher.remove(listener);
  }
}

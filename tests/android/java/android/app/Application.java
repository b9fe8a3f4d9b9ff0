package android.app;

import android.content.Context;

/** Stands in for the framework's class, as far as the sample uses it. */
public class Application extends Context {
  protected void attachBaseContext(Context base) {}

  /** Starts the app, as the framework would. */
  public final void attach() {
    attachBaseContext(new Context());
  }
}

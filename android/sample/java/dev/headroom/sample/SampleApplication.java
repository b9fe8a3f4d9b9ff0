package dev.headroom.sample;

import android.app.Application;
import android.content.Context;
import dev.headroom.Headroom;

/** All that an app needs to do. */
public final class SampleApplication extends Application {
  @Override
  protected void attachBaseContext(Context base) {
    super.attachBaseContext(base);
    Headroom.install(base);
  }
}

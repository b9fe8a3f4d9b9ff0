package dev.headroom.sample;

import android.app.Activity;
import android.os.Bundle;
import android.os.Handler;
import android.os.Looper;
import android.view.View;
import android.widget.Button;
import android.widget.CompoundButton;
import android.widget.LinearLayout;
import android.widget.Switch;
import android.widget.TextView;
import dev.headroom.Headroom;
import java.io.File;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** A button that starts a push storm, a switch for Headroom, and a live count. */
public final class MainActivity extends Activity {
  private static final long REFRESH_MILLIS = 250;
  private static final int PADDING_PIXELS = 48;

  // These outlive the activity, as the threads do.
  private static final PushStorm storm = new PushStorm();
  private static final ThreadPoolExecutor worker =
      (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
  private static volatile String refusal = "";

  private final Handler handler = new Handler(Looper.getMainLooper());
  private TextView figures;

  private final Runnable refresh = new Runnable() {
    @Override
    public void run() {
      String[] threads = new File("/proc/self/task").list();
      figures.setText((threads == null ? "?" : threads.length) + " threads in the process\n"
          + storm.getHandled() + " messages handled\n\n" + Headroom.snapshot() + "\n\n"
          + Headroom.getStatus() + "\n\n" + refusal);
      handler.postDelayed(this, REFRESH_MILLIS);
    }
  };

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    worker.prestartCoreThread(); // while there is room for it
    figures = new TextView(this);

    LinearLayout column = new LinearLayout(this);
    column.setOrientation(LinearLayout.VERTICAL);
    column.setPadding(PADDING_PIXELS, PADDING_PIXELS, PADDING_PIXELS, PADDING_PIXELS);
    column.addView(headroomSwitch());
    column.addView(button("Push storm: " + PushStorm.MESSAGES + " threads", new Runnable() {
      @Override
      public void run() {
        try {
          storm.deliver();
        } catch (OutOfMemoryError e) {
          refusal = "A real app would have died here: " + e.getMessage();
        }
      }
    }));
    column.addView(button("End the threads", new Runnable() {
      @Override
      public void run() {
        storm.end();
        refusal = "";
      }
    }));
    column.addView(figures);
    setContentView(column);
  }

  @Override
  protected void onResume() {
    super.onResume();
    handler.post(refresh);
  }

  @Override
  protected void onPause() {
    handler.removeCallbacks(refresh);
    super.onPause();
  }

  private View headroomSwitch() {
    Switch toggle = new Switch(this);
    toggle.setText("Headroom");
    toggle.setChecked(Headroom.getStatus().isInstalled());
    toggle.setOnCheckedChangeListener(new CompoundButton.OnCheckedChangeListener() {
      @Override
      public void onCheckedChanged(CompoundButton view, boolean on) {
        if (on) {
          Headroom.install(MainActivity.this);
        } else {
          Headroom.uninstall();
        }
      }
    });
    return toggle;
  }

  private View button(String label, final Runnable work) {
    Button button = new Button(this);
    button.setText(label);
    button.setOnClickListener(new View.OnClickListener() {
      @Override
      public void onClick(View view) {
        worker.execute(work);
      }
    });
    return button;
  }
}

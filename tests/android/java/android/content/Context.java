package android.content;

/** Stands in for the framework's class, as far as Headroom and the sample use it. */
public class Context {
  public String getPackageName() {
    return "dev.headroom.sample";
  }
}

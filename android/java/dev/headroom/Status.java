package dev.headroom;

import java.util.EnumMap;
import java.util.Map;

/** For each feature, that it is active or why it is not. */
public final class Status {
  private final Map<Feature, String> reasons = new EnumMap<>(Feature.class);
  private final String error;

  /** Reads the state of the process, after a request that failed with `error` unless it is null. */
  Status(String error) {
    this.error = error;
    for (Feature feature : Feature.values()) {
      reasons.put(
          feature, Native.isLoaded() ? Native.whyNot(feature.name()) : Native.NOT_INSTALLED);
    }
    if (error != null && !isInstalled()) {
      for (Feature feature : Feature.values()) {
        reasons.put(feature, error);
      }
    }
  }

  /**
   * Says whether Headroom is in the process. If not, the app runs as it would without it.
   *
   * @return whether {@link Feature#MONITORING} is active
   */
  public boolean isInstalled() {
    return isActive(Feature.MONITORING);
  }

  /**
   * Says whether a feature is at work.
   *
   * @param feature the feature
   * @return whether it is
   */
  public boolean isActive(Feature feature) {
    return whyNot(feature) == null;
  }

  /**
   * Says why a feature is not at work.
   *
   * @param feature the feature
   * @return a phrase for a log, or null if the feature is active
   */
  public String whyNot(Feature feature) {
    return reasons.get(feature);
  }

  /**
   * Says why the last {@code install} changed nothing. An earlier one may still be in force.
   *
   * @return a phrase for a log, or null if it succeeded
   */
  public String getError() {
    return error;
  }

  @Override
  public String toString() {
    if (!isInstalled()) {
      return "not installed" + (error == null ? "" : ": " + error);
    }
    StringBuilder text = new StringBuilder(error == null ? "installed" : "unchanged: " + error);
    for (Feature feature : Feature.values()) {
      text.append("; ").append(feature);
      text.append(isActive(feature) ? " active" : " off (" + whyNot(feature) + ")");
    }
    return text.toString();
  }
}

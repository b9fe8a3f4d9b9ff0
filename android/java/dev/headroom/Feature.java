package dev.headroom;

/** The things that Headroom does, each of which a device or an option may rule out. */
public enum Feature {
  /** New threads are counted by family, and failed calls are reported. */
  MONITORING,
  /** Unused stack is taken back when a call would fail. */
  ELASTIC_STACKS,
  /** Default-size threads get a fixed stack. */
  FIXED_STACKS,
  /** The system's allocator is intercepted, so a failing {@code malloc} is rescued too. */
  MALLOC_RESCUE,
  /** The Java heap's limit is lowered when a call would fail and stacks cannot help. */
  HEAP,
  /** WebView's reservation is released when nothing else is left. */
  WEBVIEW,
}

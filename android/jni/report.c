// The native methods that read the governor's state. No JNI call is made under its lock, since one
// may wait for the collector.
#include <stdlib.h>
#include <string.h>

#include "governor/announce.h"
#include "governor/events.h"
#include "governor/state.h"
#include "headroom.h"
#include "natives.h"

// The layout that Snapshot.java reads: the latest note, then the families' names.
enum { NOTE_BYTES = 512, NAME_BYTES = 64, FAMILY_FIGURES = 3, MOST_FAMILIES = 256 };
_Static_assert(sizeof(hr_line) <= NOTE_BYTES, "Snapshot.java has no room for a note");
_Static_assert((int)HR_FAMILY_NAME_SIZE <= NAME_BYTES && (int)HR_OBJECT_NAME_SIZE <= NAME_BYTES,
               "or for a family's title");

enum { PRESSURE, RECLAIM, REFUSAL, CALM, STORM, LEAK, OVERFLOW, EVENTS }; // as in Event.java

static jint copy_families(jlong *figures, char *texts) {
  jint count = 0;
  hr_enter();
  memcpy(texts, &hr_latest_line, sizeof hr_latest_line);
  const hr_family *family = NULL;
  for (; count < MOST_FAMILIES && (family = hr_family_next_largest(family)) != NULL; count++) {
    stpcpy(texts + NOTE_BYTES + count * NAME_BYTES, hr_family_title(family));
    *figures++ = (jlong)family->members;
    *figures++ = (jlong)family->policy.span;
    *figures++ = (jlong)(family->level < family->policy.span ? family->level : family->policy.span);
  }
  hr_leave();
  return count;
}

jint hr_jni_snapshot(JNIEnv *env, jclass class, jlongArray totals, jlongArray family_figures,
                     jbyteArray texts) {
  (void)class;
  headroom_stats stats;
  headroom_get_stats(&stats, sizeof stats);
  const jlong sums[] = {(jlong)stats.threads, (jlong)stats.shrunk_threads, (jlong)stats.free_bytes,
                        (jlong)stats.reclaimed_bytes, (jlong)stats.pressure};
  (*env)->SetLongArrayRegion(env, totals, 0, sizeof sums / sizeof *sums, sums);

  jlong *figures = (*env)->GetLongArrayElements(env, family_figures, NULL);
  jbyte *bytes = figures ? (*env)->GetByteArrayElements(env, texts, NULL) : NULL;
  jint count = bytes ? copy_families(figures, (char *)bytes) : 0;
  if (bytes) (*env)->ReleaseByteArrayElements(env, texts, bytes, 0);
  if (figures) (*env)->ReleaseLongArrayElements(env, family_figures, figures, 0);
  return count;
}

jstring hr_jni_report(JNIEnv *env, jclass class) {
  (void)class;
  char *text = headroom_report();
  jstring report = hr_jni_string(env, text);
  free(text);
  return report;
}

static void count_events(jlong counts[EVENTS]) {
  const uint64_t *totals = hr_events.totals;
  counts[PRESSURE] = (jlong)totals[HR_EVENT_PRESSURE];
  counts[RECLAIM] = (jlong)(totals[HR_EVENT_TRIM] + totals[HR_EVENT_SMALLER] +
                            totals[HR_EVENT_HEAP] + totals[HR_EVENT_WEBVIEW]);
  counts[REFUSAL] = (jlong)totals[HR_EVENT_REFUSAL];
  counts[CALM] = (jlong)totals[HR_EVENT_CALM];
  counts[STORM] = (jlong)totals[HR_EVENT_STORM];
  counts[LEAK] = (jlong)totals[HR_EVENT_LEAK];
  counts[OVERFLOW] = (jlong)totals[HR_EVENT_OVERFLOW];
}

void hr_jni_count_events(JNIEnv *env, jclass class, jlongArray counts, jboolean wait) {
  (void)class;
  jlong seen[EVENTS], now[EVENTS];
  (*env)->GetLongArrayRegion(env, counts, 0, EVENTS, seen);
  hr_enter();
  for (count_events(now); wait && memcmp(seen, now, sizeof now) == 0; count_events(now)) {
    hr_event_await();
  }
  hr_leave();
  (*env)->SetLongArrayRegion(env, counts, 0, EVENTS, now);
}

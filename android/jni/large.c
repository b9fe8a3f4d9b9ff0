// The native methods that measure and release the large reservations.
#include "governor/options.h"
#include "headroom.h"
#include "natives.h"

// Where no threshold is set. It leaves 600 MB of a 3 GiB space for a burst between two checks.
enum { SLOW_CHECK_PERCENT = 80, MOST_MEGABYTES = 4095 };

void hr_jni_sizes(JNIEnv *env, jclass class, jlongArray fields) {
  (void)class;
  union {
    headroom_sizes sizes;
    jlong fields[sizeof(headroom_sizes) / sizeof(jlong)];
  } now;
  headroom_get_sizes(&now.sizes, sizeof now.sizes);
  (*env)->SetLongArrayRegion(env, fields, 0, sizeof now / sizeof(jlong), now.fields);
}

jstring hr_jni_shrink_heap(JNIEnv *env, jclass class, jint megabytes) {
  (void)class;
  if (megabytes > MOST_MEGABYTES) megabytes = MOST_MEGABYTES;
  return hr_jni_string(env, headroom_shrink_heap((size_t)megabytes << 20));
}

jstring hr_jni_shrink_to_share(JNIEnv *env, jclass class, jint percent) {
  (void)class;
  if (percent == 0) percent = (jint)hr_options.threshold;
  return hr_jni_string(env,
                       headroom_shrink_to_share(percent ? (unsigned)percent : SLOW_CHECK_PERCENT));
}

jstring hr_jni_release_webview(JNIEnv *env, jclass class) {
  (void)class;
  return hr_jni_string(env, headroom_release_webview());
}

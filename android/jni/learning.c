// The native methods of the profile and the switch.
#include "governor/backoff.h"
#include "governor/profile_hooks.h"
#include "headroom.h"
#include "natives.h"

void hr_jni_set_enabled(JNIEnv *env, jclass class, jboolean enabled) {
  (void)env, (void)class;
  headroom_set_enabled(enabled);
}

jboolean hr_jni_save_profile(JNIEnv *env, jclass class, jboolean now) {
  (void)env, (void)class;
  if (!now) hr_learn_save_if_due();
  return now && headroom_save_profile() == 0;
}

void hr_jni_note_crash(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  hr_backoff_crashing();
}

void hr_jni_note_heap_exhausted(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  hr_learn_heap_exhausted();
}

// The native methods that configure, install and remove the governor.
#include <stdio.h>

#include "governor/configure.h"
#include "headroom.h"
#include "natives.h"

enum { MOST_SETTINGS = 64, PROBLEM_SIZE = 512 };

// A message may be cut inside a character, and NewStringUTF can abort on that.
static jstring new_ascii(JNIEnv *env, char *text) {
  for (char *c = text; *c != '\0'; c++) {
    if (*c < ' ' || *c > '~') *c = '?';
  }
  return hr_jni_string(env, text);
}

typedef struct {
  jstring string;
  const char *text;
} held_string;

static bool hold(JNIEnv *env, jobjectArray array, jsize index, held_string *held) {
  held->string = (*env)->GetObjectArrayElement(env, array, index);
  held->text = (*env)->GetStringUTFChars(env, held->string, NULL);
  return held->text != NULL;
}

static bool configure(JNIEnv *env, jobjectArray names, jobjectArray values, char *problem) {
  hr_setting settings[MOST_SETTINGS];
  held_string held[2 * MOST_SETTINGS] = {{NULL, NULL}};
  jsize count = (*env)->GetArrayLength(env, names);
  snprintf(problem, PROBLEM_SIZE, "there are too many options");
  bool good = count <= MOST_SETTINGS && (*env)->EnsureLocalCapacity(env, 2 * count) == 0;
  for (jsize i = 0; good && i < count; i++) {
    held_string *name = &held[2 * i], *value = name + 1;
    good = hold(env, names, i, name) && hold(env, values, i, value);
    settings[i] = (hr_setting){name->text, value->text};
  }
  good = good && hr_configure(settings, (size_t)count, problem, PROBLEM_SIZE);
  for (size_t i = 0; i < 2 * MOST_SETTINGS && held[i].text != NULL; i++) {
    (*env)->ReleaseStringUTFChars(env, held[i].string, held[i].text);
  }
  return good;
}

jstring hr_jni_install(JNIEnv *env, jclass class, jobjectArray names, jobjectArray values) {
  (void)class;
  char bad_option[PROBLEM_SIZE];
  if (!configure(env, names, values, bad_option)) {
    return (*env)->ExceptionCheck(env) ? NULL : new_ascii(env, bad_option);
  }
  return hr_jni_string(env, headroom_install());
}

void hr_jni_uninstall(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  headroom_uninstall();
}

jstring hr_jni_why_not(JNIEnv *env, jclass class, jstring feature) {
  (void)class;
  const char *name = (*env)->GetStringUTFChars(env, feature, NULL);
  if (name == NULL) return NULL;
  const char *reason = headroom_why_not(name);
  (*env)->ReleaseStringUTFChars(env, feature, name);
  return hr_jni_string(env, reason);
}

// The native method that gives the JSON report.
#include <stdlib.h>

#include "headroom.h"
#include "natives.h"

jstring hr_jni_report(JNIEnv *env, jclass class) {
  (void)class;
  char *text = headroom_report(); // ASCII, so NewStringUTF cannot abort on it
  jstring report = text ? (*env)->NewStringUTF(env, text) : NULL;
  free(text);
  return report;
}

// The native methods of dev.headroom.Native, whose contracts are there.
#pragma once

#include <jni.h>

// A Java string of ASCII text, or null for NULL.
jstring hr_jni_string(JNIEnv *env, const char *text);

jstring hr_jni_install(JNIEnv *env, jclass class, jobjectArray names, jobjectArray values);
void hr_jni_uninstall(JNIEnv *env, jclass class);
jstring hr_jni_why_not(JNIEnv *env, jclass class, jstring feature);

jint hr_jni_snapshot(JNIEnv *env, jclass class, jlongArray totals, jlongArray family_figures,
                     jbyteArray texts);
jstring hr_jni_report(JNIEnv *env, jclass class);
void hr_jni_count_events(JNIEnv *env, jclass class, jlongArray counts, jboolean wait);

void hr_jni_sizes(JNIEnv *env, jclass class, jlongArray fields);
jstring hr_jni_shrink_heap(JNIEnv *env, jclass class, jint megabytes);
jstring hr_jni_shrink_to_share(JNIEnv *env, jclass class, jint percent);
jstring hr_jni_release_webview(JNIEnv *env, jclass class);
void hr_jni_set_enabled(JNIEnv *env, jclass class, jboolean enabled);
jboolean hr_jni_save_profile(JNIEnv *env, jclass class, jboolean now);
void hr_jni_note_crash(JNIEnv *env, jclass class);
void hr_jni_note_heap_exhausted(JNIEnv *env, jclass class);

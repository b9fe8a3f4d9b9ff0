// The JNI half of Proof.java and Storm.java.
#include <dlfcn.h>
#include <jni.h>
#include <malloc.h>
#include <pthread.h>

#include <sstream>

static JavaVM *vm;
static jclass proof;

// Looks up one of libart's exported symbols.
static void *Art(const char *symbol) {
  return dlsym(dlopen("libart.so", RTLD_NOW | RTLD_NOLOAD), symbol);
}

static void *AttachAndCall(void *result) {
  JNIEnv *env;
  if (vm->AttachCurrentThread(&env, nullptr) != JNI_OK) return nullptr;
  jmethodID method = env->GetStaticMethodID(proof, "fromNative", "()I");
  *static_cast<jint *>(result) = env->CallStaticIntMethod(proof, method);
  vm->DetachCurrentThread();
  return nullptr;
}

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM *loaded_by, void *) {
  vm = loaded_by;
  return JNI_VERSION_1_6;
}

JNIEXPORT jint Java_Proof_add(JNIEnv *, jclass, jint a, jint b) { return a + b; }

JNIEXPORT jlong Java_Proof_stackSize(JNIEnv *, jclass) {
  pthread_attr_t attr;
  size_t size;
  pthread_getattr_np(pthread_self(), &attr);
  pthread_attr_getstacksize(&attr, &size);
  pthread_attr_destroy(&attr);
  return size;
}

JNIEXPORT jint Java_Proof_callFromNativeThread(JNIEnv *env, jclass cls) {
  pthread_t thread;
  jint result = 0;
  proof = static_cast<jclass>(env->NewGlobalRef(cls));
  if (pthread_create(&thread, nullptr, AttachAndCall, &result) == 0) pthread_join(thread, nullptr);
  return result;
}

// ART's own table of its mappings.  A host ART does not name them in /proc/self/maps.
JNIEXPORT jstring Java_Proof_artMaps(JNIEnv *env, jclass) {
  std::ostringstream text;
  reinterpret_cast<void (*)(std::ostream &, bool)>(Art("_ZN3art6MemMap8DumpMapsERSob"))(text,
                                                                                        false);
  return env->NewStringUTF(text.str().c_str());
}

JNIEXPORT jlong Java_Proof_mallocBytes(JNIEnv *, jclass) {
  struct mallinfo info = mallinfo();
  return jlong{static_cast<unsigned>(info.uordblks)} + static_cast<unsigned>(info.hblkhd);
}

} // extern "C"

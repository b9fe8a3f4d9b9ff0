// Places in JNI's function tables, which its specification fixes. The library has no jni.h.
#pragma once

enum {
  DESTROY_VM = 3,
  ATTACH = 4,
  DETACH = 5,
  GET_ENV = 6,
  ATTACH_AS_DAEMON = 7,
  VM_FUNCTIONS = 8
};
enum {
  FIND_CLASS = 6,
  EXCEPTION_CLEAR = 17,
  PUSH_LOCAL_FRAME = 19,
  POP_LOCAL_FRAME = 20,
  NEW_GLOBAL_REF = 21,
  DELETE_LOCAL_REF = 23,
  NEW_OBJECT_A = 30,
  GET_METHOD_ID = 33,
  CALL_OBJECT_METHOD_A = 36,
  CALL_LONG_METHOD_A = 54,
  GET_STATIC_METHOD_ID = 113,
  CALL_STATIC_OBJECT_METHOD_A = 116,
  GET_STRING_UTF_CHARS = 169,
  RELEASE_STRING_UTF_CHARS = 170,
  GET_ARRAY_LENGTH = 171,
  GET_OBJECT_ARRAY_ELEMENT = 173,
  NEW_BYTE_ARRAY = 176,
  EXCEPTION_CHECK = 228,
};

enum { HR_JNI_VERSION = 0x10006 };

// The function at a place in the table of a JavaVM or a JNIEnv, given its result and other
// parameters.
#define HR_JNI(object, index, result, ...) \
  ((result(*)(void *, ##__VA_ARGS__))(*(void ***)(object))[index])

// The wrapper of the call through which WebView's loader has its library loaded.
#include "art/webview.h"
#include "hook/wrappers.h"

#if defined(__ANDROID__)
// The linker does not go by the caller here: from Android 7 the request names a namespace.
void *HR_WRAPPER(android_dlopen_ext, const char *path, int flags, void *request) {
  hr_webview_before_load(request);
  return HR_NEXT(android_dlopen_ext)(path, flags, request);
}
#endif

// Stands in for Android's libwebviewchromium_loader.so. Like it, this reserves a range, keeps it in
// two private variables, and asks the linker to load there and to share relocated pages by a file.
#include <android/dlext.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum { SET_VMA = 0x53564d41, SET_VMA_ANON_NAME = 0 };

static void *reserved_address;
static size_t reserved_size;

void *webview_reserve(size_t size) {
  reserved_address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  reserved_size = size;
  prctl(SET_VMA, SET_VMA_ANON_NAME, reserved_address, size, "libwebview reservation");
  return reserved_address;
}

void *webview_load(const char *library, int relro_file, int writing) {
  android_dlextinfo request = {
      .flags = ANDROID_DLEXT_RESERVED_ADDRESS | ANDROID_DLEXT_RESERVED_ADDRESS_RECURSIVE |
               (writing ? ANDROID_DLEXT_WRITE_RELRO : ANDROID_DLEXT_USE_RELRO),
      .reserved_addr = reserved_address,
      .reserved_size = reserved_size,
      .relro_fd = relro_file,
  };
  void *handle = android_dlopen_ext(library, RTLD_NOW, &request);
  if (handle != NULL) return handle;
  request.flags &= ~(uint64_t)ANDROID_DLEXT_RESERVED_ADDRESS_RECURSIVE; // unknown before Android 10
  return android_dlopen_ext(library, RTLD_NOW, &request);
}

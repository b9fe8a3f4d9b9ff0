// Stands in for libelffile's xz_utils.cc (Debian ships no LZMA SDK headers in bullseye).
// Only --generate-mini-debug-info reaches these.
#include "elf/xz_utils.h"

#include <android-base/logging.h>

namespace art {
void XzCompress(ArrayRef<const uint8_t>, std::vector<uint8_t> *, int) {
  LOG(FATAL) << "built without xz";
}
void XzDecompress(ArrayRef<const uint8_t>, std::vector<uint8_t> *) {
  LOG(FATAL) << "built without xz";
}
} // namespace art

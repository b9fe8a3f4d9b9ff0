// Any bytes, as a protobuf tombstone.
#include "explain/fuzzing.h"
#include "explain/tombstone.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  use_utf8();
  hr_record record = {0};
  hr_tombstone_recognise((hr_text){data, size});
  hr_tombstone_read(&record, "input", (hr_text){data, size});
  explain_and_free(&record);
  return 0;
}

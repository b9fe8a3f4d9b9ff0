// Any bytes, as Headroom's own report.
#include <string.h>

#include "explain/fuzzing.h"
#include "explain/report_text.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  use_utf8();
  hr_record record = {0};
  char *text = memcpy(hr_zeroed(size, 1), data, size);
  hr_report_recognise((hr_text){text, size});
  hr_report_take(&record, (hr_place){"input", 1}, text, &size);
  free(text);
  explain_and_free(&record);
  return 0;
}

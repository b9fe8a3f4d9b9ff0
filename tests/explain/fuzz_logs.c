// Any bytes, as an input: the log prefixes, messages, dumps, UTF-16 and zip.
#include "explain/fuzzing.h"
#include "explain/input.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  use_utf8();
  hr_record record = {0};
  FILE *stream = fmemopen((void *)data, size, "r");
  if (stream == NULL) return 0;
  hr_input_read_stream(&record, stream, "input");
  fclose(stream);
  explain_and_free(&record);
  return 0;
}

// Takes a log line apart: what a paste or a logger put in front, and what the program wrote.
#pragma once

#include "base/text.h"

typedef enum {
  HR_LOG_BARE, // no logger's prefix
  HR_LOG_STAMPED,
  HR_LOG_JOURNAL,
  HR_LOG_HOST_ART, // ART on Linux
  HR_LOG_LOGCAT,
  HR_LOG_LOGCAT_HEADER, // of `logcat -v long`: the message is on the lines that follow
} hr_log_format;

typedef struct {
  hr_log_format format;
  uint32_t pid;    // 0 if the prefix has none
  char level;      // logcat's letter, or 0
  hr_text time;    // empty if the prefix has none
  hr_text process; // its name, which journals and Android Studio give
  hr_text whole;   // the line without Markdown quoting, colours and outer blanks
  hr_text body;    // the end of `whole`, after the prefix
} hr_log_line;

void hr_log_line_parse(hr_text text, hr_log_line *line);

// Seconds, good only for telling how far apart two lines are; 0 if `time` has no date.
int64_t hr_log_line_seconds(hr_text time);

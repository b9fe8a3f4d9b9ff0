// Reads the lines of one text file into the record. Logs and dumps may follow and interrupt each
// other in any order, so each line is recognised by itself.
#pragma once

#include "explain/log_line.h"
#include "explain/record.h"

enum { HR_LONGEST_MAPPING_NAME = 256 };

typedef struct {
  hr_record *record;
  hr_place place;
  hr_log_line line;
  bool in_bugreport;

  // The latest log entry. Lines that are indented further continue it.
  struct {
    uint32_t pid;
    size_t indent;
    bool is_long; // its header was `logcat -v long`'s, which every bare line continues
  } entry;

  // The dump that `writer` is writing, or that the bare lines make up if that is 0.
  struct {
    uint32_t writer;
    hr_process *process;
  } dump;

  // The thread whose stack is being listed.
  struct {
    hr_process *process; // NULL if there is none
    size_t index;
    uint64_t released; // the monitor that it gave up to wait
    bool releases_next, is_blocked, is_timed;
    char reported_name[HR_LONGEST_NAME];
    size_t reported_length;
  } thread;

  char mapping_name[HR_LONGEST_MAPPING_NAME]; // the latest, which xCrash's ">" repeats
  size_t mapping_name_length;
} hr_reader;

// `file` is from hr_record_add_file().
void hr_reader_start(hr_reader *reader, hr_record *record, const char *file, bool in_bugreport);
void hr_reader_read_line(hr_reader *reader, hr_text text);
// For a field of a binary dump: looks for failure messages alone, and counts no lines.
void hr_reader_read_messages(hr_reader *reader, hr_text text, bool fatal);
void hr_reader_finish(hr_reader *reader);

// For the tables of lines:

// The process that the current line is about.
hr_process *hr_reader_process(hr_reader *reader);
// Ends the open dump, and begins one at the current line.
hr_process *hr_reader_start_dump(hr_reader *reader);
// The current line. The caller frees its text.
hr_quote hr_reader_quote(const hr_reader *reader);
// Whether the current line has no prefix and continues no entry of `logcat -v long`.
bool hr_reader_line_is_bare(const hr_reader *reader);

// A row of such a table. `pattern` is matched at the start of the line's body.
typedef struct hr_line_rule {
  const char *pattern;
  void (*apply)(hr_reader *reader, const hr_captures *captures, unsigned argument);
  unsigned argument;
} hr_line_rule;

// Each ends with a NULL pattern. Every row that matches is applied, in order.
extern const hr_line_rule hr_dump_rules[], hr_thread_rules[];

// Adds a thread to the current process's list, and makes it the current thread.
void hr_reader_add_thread(hr_reader *reader, hr_text name, uint64_t id, bool from_java);

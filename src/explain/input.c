#include "explain/input.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/utf16.h"
#include "explain/reader.h"
#include "explain/report_text.h"
#include "explain/tombstone.h"
#include "explain/unzip.h"

enum { BLOCK = 64 << 10, HEAD = 4096 };

// The unread part of a stream.
typedef struct {
  hr_record *record;
  const char *file;
  FILE *stream;
  char *bytes;
  size_t held, capacity;
  bool in_zip, in_bugreport;
} input;

static bool refuse(const input *in, const char *problem) {
  return hr_record_refuse(in->record, hr_text_format("%s: %s", in->file, problem));
}

// False at the end, and on an error.
static bool read_more(input *in) {
  if (in->held + BLOCK > in->capacity) {
    in->capacity = 2 * (in->held + BLOCK);
    in->bytes = hr_required(realloc(in->bytes, in->capacity));
  }
  size_t got = fread(in->bytes + in->held, 1, BLOCK, in->stream);
  in->held += got;
  if (ferror(in->stream)) return refuse(in, strerror(errno));
  return got > 0;
}

static bool read_whole(input *in) {
  while (read_more(in)) {
    if (in->held > HR_MOST_WHOLE_BYTES) {
      return refuse(in, "a protobuf tombstone or a report may have 32 MB at most");
    }
  }
  return in->record->error == NULL;
}

// Text copied from a web page has no-break spaces. Makes those from `from` on plain ones.
static void mend_spaces(input *in, size_t from) {
  static const char no_break_space[] = "\xc2\xa0";
  char *end = in->bytes + in->held,
       *out = memchr(in->bytes + from, *no_break_space, in->held - from);
  if (out == NULL) return;
  for (const char *at = out; at < end; at++) {
    bool found = at + 1 < end && memcmp(at, no_break_space, 2) == 0;
    *out++ = (char)(found ? ' ' : *at);
    at += found;
  }
  in->held = (size_t)(out - in->bytes);
}

static void read_lines(input *in) {
  bool only_returns = !memchr(in->bytes, '\n', in->held) && memchr(in->bytes, '\r', in->held);
  char line_end = only_returns ? '\r' : '\n';
  hr_reader reader;
  hr_reader_start(&reader, in->record, in->file, in->in_bugreport);
  size_t searched = 0;
  do {
    searched -= searched > 0; // a no-break space may straddle two blocks
    mend_spaces(in, searched);
    const char *line = in->bytes, *end = in->bytes + in->held, *from = line + searched, *newline;
    while (!in->record->error && (newline = memchr(from, line_end, (size_t)(end - from))) != NULL) {
      hr_reader_read_line(&reader, (hr_text){line, (size_t)(newline - line)});
      from = line = newline + 1;
    }
    searched = in->held = (size_t)(end - line);
    if (line != in->bytes) memmove(in->bytes, line, in->held);
    if (in->held > HR_MOST_LINE_BYTES) {
      hr_record_refuse(in->record, hr_text_format("%s:%" PRIu64 ": the line is longer than 4 MB",
                                                  in->file, reader.place.line + 1));
    }
  } while (!in->record->error && read_more(in));
  if (!in->record->error) hr_reader_read_line(&reader, (hr_text){in->bytes, in->held});
  hr_reader_finish(&reader);
}

static bool starts_with(const input *in, const char *magic) {
  return in->held >= strlen(magic) && memcmp(in->bytes, magic, strlen(magic)) == 0;
}

// Real logs hold a stray control byte here and there, and runs of NULs after a power cut.
static bool is_binary(hr_text head) {
  size_t controls = 0;
  for (size_t i = 0; i < head.length; i++) {
    unsigned char c = (unsigned char)head.at[i];
    controls += c < ' ' && (c < '\t' || c > '\r') && c != '\x1b';
  }
  return controls > head.length / 16;
}

static bool is_blank(const input *in) {
  size_t at = starts_with(in, "\xef\xbb\xbf") ? 3 : 0;
  while (at < in->held && isspace((unsigned char)in->bytes[at])) at++;
  return at == in->held && in->held < BLOCK;
}

static void read_content(input *in);

// This goes two deep at most: a zip in a zip is passed over, and UTF-8 has no UTF-16 mark.
static void read_inner(input inner, FILE *stream) {
  inner.stream = stream;
  inner.bytes = NULL;
  inner.held = inner.capacity = 0;
  read_content(&inner);
  fclose(stream);
}

static void read_member(FILE *stream, const char *name, bool in_bugreport, void *context) {
  const input *zip = context;
  char *path = hr_text_format("%s!%s", zip->file, name);
  const char *file = hr_record_add_file(zip->record, path);
  free(path);
  read_inner((input){zip->record, file, .in_zip = true, .in_bugreport = in_bugreport}, stream);
}

// A bugreport holds screenshots, archives and empty files too. They are passed over.
static void read_content(input *in) {
  read_more(in);
  hr_text head = {in->bytes, in->held < HEAD ? in->held : HEAD}, held = {in->bytes, in->held};
  const char *problem = NULL;
  if (starts_with(in, "PK\3\4") || starts_with(in, "PK\5\6")) {
    if (!in->in_zip) hr_unzip_each(in->record, in->file, in->stream, held, read_member, in);
  } else if (starts_with(in, "\xff\xfe") || starts_with(in, "\xfe\xff")) {
    read_inner(*in, hr_open_utf16(in->stream, held));
  } else if (hr_tombstone_recognise(head)) {
    if (read_whole(in)) hr_tombstone_read(in->record, in->file, (hr_text){in->bytes, in->held});
  } else if (starts_with(in, "\x1f\x8b")) {
    problem = "it is compressed with gzip; pipe it through zcat";
  } else if (is_binary(head)) {
    problem = "it is binary, and neither a protobuf tombstone nor a zip";
  } else if (is_blank(in)) {
    problem = "it is empty";
  } else if (hr_report_recognise(held)) {
    hr_place start = {in->file, 1};
    if (read_whole(in) && hr_report_take(in->record, start, in->bytes, &in->held)) read_lines(in);
  } else {
    read_lines(in);
  }
  if (problem != NULL && !in->in_zip) refuse(in, problem);
  free(in->bytes);
}

bool hr_input_read_stream(hr_record *record, FILE *stream, const char *name) {
  read_content(
      &(input){.record = record, .file = hr_record_add_file(record, name), .stream = stream});
  return record->error == NULL;
}

bool hr_input_read_path(hr_record *record, const char *path) {
  if (strcmp(path, "-") == 0) return hr_input_read_stream(record, stdin, "stdin");
  FILE *stream = fopen(path, "re");
  if (stream == NULL)
    return hr_record_refuse(record, hr_text_format("%s: %s", path, strerror(errno)));
  struct stat status;
  if (fstat(fileno(stream), &status) == 0 && S_ISDIR(status.st_mode)) {
    hr_record_refuse(record, hr_text_format("%s: it is a folder; name the files in it", path));
  } else {
    hr_input_read_stream(record, stream, path);
  }
  fclose(stream);
  return record->error == NULL;
}

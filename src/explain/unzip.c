#include "explain/unzip.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

enum { BLOCK = 64 << 10 };

typedef struct {
  hr_record *record;
  const char *file, *name;
  zip_file_t *data;
  uint64_t left; // of the size that the directory declares, which the limit was checked against
} member;

static void refuse_member(const member *m, const char *problem) {
  hr_record_refuse(m->record, hr_text_format("%s!%s: %s", m->file, m->name, problem));
}

static ssize_t inflate_member(void *cookie, char *out, size_t size) {
  member *m = cookie;
  zip_int64_t got = zip_fread(m->data, out, size);
  if (got < 0 || (uint64_t)got > m->left) {
    refuse_member(m, got < 0 ? zip_file_strerror(m->data) : "it is larger than the zip says");
    return -1;
  }
  m->left -= (uint64_t)got;
  return (ssize_t)got;
}

// A zip's directory is at its end, so one from a pipe is copied to a file first.
static int seekable_descriptor(FILE *stream, hr_text head) {
  if (fileno(stream) >= 0 && lseek(fileno(stream), 0, SEEK_SET) == 0) return dup(fileno(stream));
  FILE *copy = tmpfile();
  if (copy == NULL) return -1;
  char block[BLOCK];
  for (uint64_t total = 0; head.length > 0 && total <= HR_MOST_UNZIPPED_BYTES;
       total += head.length) {
    if (fwrite(head.at, 1, head.length, copy) != head.length) break;
    head = (hr_text){block, fread(block, 1, sizeof block, stream)};
  }
  if (head.length > 0 && !ferror(copy)) errno = EFBIG;
  int descriptor = head.length == 0 && fseek(copy, 0, SEEK_SET) == 0 ? dup(fileno(copy)) : -1;
  fclose(copy);
  return descriptor;
}

static const char *past_limits(zip_t *zip) {
  zip_int64_t count = zip_get_num_entries(zip, 0);
  if (count == 0) return "the zip is empty";
  if (count > HR_MOST_ZIP_MEMBERS) return "the zip has over 10,000 files";
  uint64_t room = HR_MOST_UNZIPPED_BYTES;
  for (zip_uint64_t i = 0; i < (zip_uint64_t)count; i++) {
    zip_stat_t status;
    if (zip_stat_index(zip, i, 0, &status) != 0) return zip_strerror(zip);
    if (status.size > room) return "the zip unpacks to over 4 GB";
    room -= status.size;
  }
  return NULL;
}

void hr_unzip_each(hr_record *record, const char *file, FILE *stream, hr_text head,
                   hr_member_reader *read, void *context) {
  int descriptor = seekable_descriptor(stream, head), code = 0;
  if (descriptor < 0) {
    hr_record_refuse(record, hr_text_format("%s: cannot copy the zip: %s", file, strerror(errno)));
    return;
  }
  zip_t *zip = zip_fdopen(descriptor, 0, &code);
  if (zip == NULL) {
    close(descriptor);
    hr_record_refuse(record, hr_text_format("%s: the zip is damaged or cut off", file));
    return;
  }
  const char *problem = past_limits(zip);
  if (problem != NULL) hr_record_refuse(record, hr_text_format("%s: %s", file, problem));
  bool is_bugreport = zip_name_locate(zip, "main_entry.txt", 0) >= 0;
  zip_stat_t status;
  for (zip_uint64_t i = 0; !record->error && zip_stat_index(zip, i, 0, &status) == 0; i++) {
    member m = {record, file, status.name, zip_fopen_index(zip, i, 0), status.size};
    if (m.data == NULL) {
      refuse_member(&m, zip_strerror(zip));
    } else {
      FILE *data = fopencookie(&m, "r", (cookie_io_functions_t){.read = inflate_member});
      read(hr_required(data), status.name, is_bugreport, context);
      zip_fclose(m.data);
    }
  }
  zip_discard(zip);
}

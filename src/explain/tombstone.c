#include "explain/tombstone.h"

#include <inttypes.h>
#include <string.h>

#include "explain/reader.h"

// Field numbers, by message.
enum { ARCH = 1, FINGERPRINT = 2, PID = 5, COMMAND = 9, ABORT_MESSAGE = 14, CAUSE = 15 };
enum { THREAD = 16, MAPPING = 17, LOG_BUFFER = 18, OPEN_FD = 19 };
enum { CAUSE_TEXT = 1, ENTRY_VALUE = 2, THREAD_NAME = 2, FD_NUMBER = 1 };
enum { MAPPING_START = 1, MAPPING_END = 2, MAPPING_READ = 4, MAPPING_NAME = 7 };
enum { BUFFER_LOG = 2, LOG_MESSAGE = 6 };

enum { ARM32 = 0, X86 = 2, LAST_ARCH = 15 };
enum { VARINT = 0, FIXED64 = 1, BYTES = 2, FIXED32 = 5 };

typedef struct {
  uint64_t number, value; // for BYTES, the value is their declared length
  hr_text bytes;
} field;

static bool take_varint(hr_text *rest, uint64_t *value) {
  *value = 0;
  for (unsigned shift = 0; shift < 64 && rest->length > 0; shift += 7) {
    unsigned char byte = (unsigned char)*rest->at;
    *rest = hr_text_from(*rest, 1);
    *value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

// Leaves `message` alone, and returns false, if no whole field is left.
static bool take_field(hr_text *message, field *taken) {
  hr_text rest = *message;
  uint64_t key;
  if (!take_varint(&rest, &key)) return false;
  unsigned type = key & 7;
  *taken = (field){key >> 3, type == FIXED64 ? 8 : 4, {rest.at, 0}};
  if (type == VARINT || type == BYTES ? !take_varint(&rest, &taken->value)
                                      : type != FIXED64 && type != FIXED32) {
    return false;
  }
  if (type != VARINT) {
    if (taken->value > rest.length) return false;
    taken->bytes = (hr_text){rest.at, (size_t)taken->value};
  }
  *message = hr_text_from(rest, taken->bytes.length);
  return true;
}

// An absent field is zero, or empty.
static field field_of(hr_text message, uint64_t number) {
  field found;
  while (take_field(&message, &found)) {
    if (found.number == number) return found;
  }
  return (field){.bytes = {"", 0}};
}

bool hr_tombstone_recognise(hr_text head) {
  field first;
  if (!take_field(&head, &first)) return false;
  if (first.number == ARCH && first.value <= LAST_ARCH && !take_field(&head, &first)) return false;
  return first.number == FINGERPRINT && head.length > 0 &&
         (hr_text_contains(first.bytes, "/") || hr_text_contains(first.bytes, "unknown"));
}

static void read_mapping(hr_reader *reader, hr_process *process, hr_text message) {
  hr_text name = field_of(message, MAPPING_NAME).bytes;
  hr_mapping mapping = {field_of(message, MAPPING_START).value,
                        field_of(message, MAPPING_END).value, 0, name.at, name.length};
  for (unsigned i = 0; i < 3; i++) {
    if (field_of(message, MAPPING_READ + i).value) mapping.access |= 1U << i;
  }
  if (process->map == NULL) {
    hr_process_start_map(process, (hr_quote){reader->place, hr_text_format("memory_mappings"), 0});
  }
  hr_record_count_entry(reader->record, reader->place);
  hr_process_add_mapping(process, &mapping);
}

static void read_field(hr_reader *reader, hr_process *process, field top) {
  field inner;
  uint64_t fd;
  switch (top.number) {
    case COMMAND:
      if (process->name == NULL) hr_process_set_name(process, top.bytes);
      break;
    case ABORT_MESSAGE:
      hr_reader_read_messages(reader, top.bytes, true);
      break;
    case CAUSE:
      hr_reader_read_messages(reader, field_of(top.bytes, CAUSE_TEXT).bytes, true);
      break;
    case THREAD:
      inner = field_of(field_of(top.bytes, ENTRY_VALUE).bytes, THREAD_NAME);
      hr_reader_add_thread(reader, inner.bytes, 0, false);
      break;
    case MAPPING:
      read_mapping(reader, process, top.bytes);
      break;
    case LOG_BUFFER:
      while (take_field(&top.bytes, &inner)) {
        if (inner.number != BUFFER_LOG) continue;
        hr_reader_read_messages(reader, field_of(inner.bytes, LOG_MESSAGE).bytes, false);
      }
      break;
    case OPEN_FD:
      fd = field_of(top.bytes, FD_NUMBER).value;
      hr_process_set_clue(
          process, HR_CLUE_FDS, fd + 1,
          (hr_quote){reader->place, hr_text_format("open_fds: fd %" PRIu64, fd), 0});
      break;
    default:
      break;
  }
}

void hr_tombstone_read(hr_record *record, const char *file, hr_text bytes) {
  hr_reader reader;
  hr_reader_start(&reader, record, file, false);
  hr_process *process = hr_reader_start_dump(&reader);
  process->on_android = true;
  process->pid = (uint32_t)field_of(bytes, PID).value;
  uint64_t arch = field_of(bytes, ARCH).value, bits = arch == ARM32 || arch == X86 ? 32 : 64;
  hr_process_set_clue(process, HR_CLUE_BITS, bits,
                      (hr_quote){reader.place, hr_text_format("arch: %" PRIu64 "-bit", bits), 0});
  field top;
  while (record->error == NULL && take_field(&bytes, &top)) read_field(&reader, process, top);
  if (bytes.length > 0 || process->map == NULL) process->partial = file;
}

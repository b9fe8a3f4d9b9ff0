#include "explain/reader.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool hr_reader_line_is_bare(const hr_reader *reader) {
  return reader->line.format <= HR_LOG_STAMPED && !reader->entry.is_long;
}

hr_quote hr_reader_quote(const hr_reader *reader) {
  return (hr_quote){reader->place, hr_text_copy(reader->line.whole, HR_LONGEST_QUOTE),
                    hr_log_line_seconds(reader->line.time)};
}

static void end_dump(hr_reader *reader) {
  hr_process *process = reader->dump.process;
  if (process && process->open_sections != 0) process->partial = reader->place.file;
  reader->dump.process = reader->thread.process = NULL;
}

hr_process *hr_reader_start_dump(hr_reader *reader) {
  end_dump(reader);
  if (hr_reader_line_is_bare(reader)) reader->entry.pid = 0;
  reader->dump.writer = reader->entry.pid;
  hr_process *process = reader->dump.process = hr_record_add_dump(reader->record, reader->place);
  process->stands_apart = process->on_android = reader->in_bugreport;
  process->seconds = hr_log_line_seconds(reader->line.time);
  return process;
}

hr_process *hr_reader_process(hr_reader *reader) {
  uint32_t writer = reader->entry.pid;
  int64_t seconds = hr_log_line_seconds(reader->line.time);
  hr_process *process = reader->dump.writer == writer ? reader->dump.process : NULL;
  if (process && hr_times_differ(process->seconds, seconds, HR_LONG_SILENCE_SECONDS))
    process = NULL;
  if (process == NULL && writer != 0) {
    process = hr_record_logger(reader->record, writer, seconds, reader->place);
    if (process->name == NULL) hr_process_set_name(process, reader->line.process);
  }
  if (process == NULL) process = hr_reader_start_dump(reader);
  if (seconds != 0) process->seconds = seconds;
  process->on_android |= reader->line.format == HR_LOG_LOGCAT || reader->entry.is_long;
  return process;
}

static bool line_is_fatal(const hr_reader *reader) {
  static const char *const signs[] = {
      "AndroidRuntime", "Exception in thread", "Abort message", "fatal", "Fatal", "panicked"};
  bool fatal = reader->line.level == 'F' || reader->line.level == 'A';
  for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
    fatal |= hr_text_contains(reader->line.whole, signs[i]);
  }
  return fatal;
}

static hr_process *process_of_kernel_line(hr_reader *reader, uint32_t pid) {
  hr_process *process = hr_record_add_dump(reader->record, reader->place);
  process->pid = pid;
  process->is_kernel = pid == 0;
  process->seconds = hr_log_line_seconds(reader->line.time);
  return process;
}

// Adds a sighting, and counts about as much memory as it will hold.
static hr_sighting *add_sighting(hr_reader *reader, hr_process *process, const hr_captures *found) {
  size_t length = reader->line.whole.length, slots = process->sightings.capacity;
  size_t quote = length < HR_LONGEST_QUOTE ? length : HR_LONGEST_QUOTE;
  size_t copies = found->texts[0].at ? 2 : 1;
  hr_sighting *sighting = HR_APPEND(process->sightings);
  hr_record_count_bytes(reader->record, reader->place,
                        (process->sightings.capacity - slots) * sizeof *sighting + copies * quote);
  return sighting;
}

static void read_message(hr_reader *reader, const hr_message *message, const hr_captures *found) {
  hr_process *process = message->runtime == HR_RUNTIME_KERNEL
                            ? process_of_kernel_line(reader, found->pid)
                            : hr_reader_process(reader);
  process->governed |= message->runtime == HR_RUNTIME_HEADROOM;
  hr_faults causes = hr_message_causes(message, found);
  hr_sighting *sighting = NULL;
  for (size_t i = 0; i < process->sightings.count; i++) {
    hr_sighting *earlier = &process->sightings.items[i];
    if (earlier->message == message && earlier->causes == causes) sighting = earlier;
  }
  if (sighting == NULL) sighting = add_sighting(reader, process, found);
  if (causes != 0) process->last_seen = ++reader->record->clock;
  sighting->repeats++;
  sighting->fatal |= line_is_fatal(reader);

  // Of its repeats, the first is kept, unless only a later one has the size of the process.
  hr_captures size;
  bool sized = hr_pattern_find("(VmSize %k kB", reader->line.body, &size) && size.numbers[0] > 0;
  if (sighting->message != NULL && (!sized || sighting->size.quote.text != NULL)) return;
  free(sighting->quote.text);
  sighting->message = message;
  sighting->causes = causes;
  sighting->quote = hr_reader_quote(reader);
  sighting->request = found->numbers[0];
  sighting->from_glibc = hr_message_is_from_glibc(found);
  if (sized) sighting->size = (hr_clue){size.numbers[0], sighting->quote, HR_CLUE_SIZE};
  for (size_t i = 0; i < HR_MOST_CAPTURES && found->texts[i].at && !sighting->parts[i]; i++) {
    sighting->parts[i] = hr_text_copy(found->texts[i], HR_LONGEST_QUOTE);
  }
}

static void read_mapping(hr_reader *reader, hr_mapping *mapping) {
  if (mapping->name_length == 1 && *mapping->name == '>') {
    mapping->name = reader->mapping_name;
    mapping->name_length = reader->mapping_name_length;
  } else {
    size_t length = mapping->name_length;
    reader->mapping_name_length =
        length < HR_LONGEST_MAPPING_NAME ? length : HR_LONGEST_MAPPING_NAME;
    memcpy(reader->mapping_name, mapping->name, reader->mapping_name_length);
  }
  hr_process *process = hr_reader_process(reader);
  bool starts_again = process->map && mapping->end <= process->map->last_start;
  if (starts_again && process->pid == 0) process = hr_reader_start_dump(reader);
  if (starts_again || process->map == NULL) hr_process_start_map(process, hr_reader_quote(reader));
  hr_record_count_entry(reader->record, reader->place);
  hr_process_add_mapping(process, mapping);
}

// The rules that a line can match, by its first two characters.
enum { MOST_RULES = 128, WORD_BITS = 64, RULE_WORDS = MOST_RULES / WORD_BITS };
static struct {
  size_t count;
  const hr_line_rule *rules[MOST_RULES];
  uint64_t allowed[2][UCHAR_MAX + 1][RULE_WORDS];
} index_of;

static void index_rules(const hr_line_rule *rule) {
  for (; rule->pattern != NULL; rule++) {
    size_t number = index_of.count++, plain = strcspn(rule->pattern, "%");
    if (number == MOST_RULES) abort();
    index_of.rules[number] = rule;
    for (size_t place = 0; place < 2; place++) {
      for (unsigned c = 0; c <= UCHAR_MAX; c++) {
        if (place < plain && hr_lower((char)c) != hr_lower(rule->pattern[place])) continue;
        index_of.allowed[place][c][number / WORD_BITS] |= (uint64_t)1 << number % WORD_BITS;
      }
    }
  }
}

static void apply_rules(hr_reader *reader, hr_text body) {
  const uint64_t *first = index_of.allowed[0][(unsigned char)body.at[0]];
  const uint64_t *second = index_of.allowed[1][(unsigned char)body.at[1]];
  for (size_t word = 0; word < RULE_WORDS; word++) {
    for (uint64_t rows = first[word] & second[word]; rows != 0; rows &= rows - 1) {
      const hr_line_rule *rule = index_of.rules[word * WORD_BITS + (size_t)__builtin_ctzll(rows)];
      hr_captures captures;
      if (hr_pattern_starts(rule->pattern, body, &captures)) {
        rule->apply(reader, &captures, rule->argument);
      }
    }
  }
}

void hr_reader_start(hr_reader *reader, hr_record *record, const char *file, bool in_bugreport) {
  if (index_of.count == 0) {
    index_rules(hr_dump_rules);
    index_rules(hr_thread_rules);
  }
  *reader = (hr_reader){.record = record, .place = {file, 0}, .in_bugreport = in_bugreport};
}

void hr_reader_read_line(hr_reader *reader, hr_text text) {
  reader->place.line++;
  hr_log_line_parse(text, &reader->line);
  const hr_log_line *line = &reader->line;
  size_t indent = (size_t)(line->whole.at - text.at);
  if (line->format > HR_LOG_STAMPED) {
    reader->entry.pid = line->pid;
    reader->entry.is_long = line->format == HR_LOG_LOGCAT_HEADER;
    reader->entry.indent = indent;
  } else if (line->whole.length > 0 && indent <= reader->entry.indent && !reader->entry.is_long) {
    reader->entry.pid = 0;
  }
  if (line->body.length < 2) return;
  hr_mapping mapping;
  if (hr_maps_parse_line(line->body.at, line->body.length, &mapping)) {
    read_mapping(reader, &mapping);
    return;
  }
  apply_rules(reader, line->body);
  hr_captures captures;
  const hr_message *message = hr_message_find(line->body, &captures);
  // A message's own start can look like a prefix, as "12:00 host node[7]: " does.
  if (message == NULL && line->format == HR_LOG_JOURNAL) {
    message = hr_message_find(line->whole, &captures);
  }
  if (message != NULL) read_message(reader, message, &captures);
}

void hr_reader_read_messages(hr_reader *reader, hr_text text, bool fatal) {
  while (text.length > 0) {
    const char *newline = memchr(text.at, '\n', text.length);
    hr_text line = {text.at, newline ? (size_t)(newline - text.at) : text.length};
    reader->line = (hr_log_line){.level = fatal ? 'F' : 0, .whole = line, .body = line};
    hr_captures captures;
    const hr_message *message = hr_message_find(line, &captures);
    if (message != NULL) read_message(reader, message, &captures);
    text = hr_text_from(text, line.length + (newline != NULL));
  }
}

void hr_reader_finish(hr_reader *reader) { end_dump(reader); }

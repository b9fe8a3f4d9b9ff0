// The lines that begin and end dumps, name their process, and give its sizes and limits.
#include <stdlib.h>
#include <string.h>

#include "explain/reader.h"
#include "explain/report_text.h"

// The parts of a dump that must end for it to be whole.
enum {
  TOMBSTONE = 1 << 0,
  XCRASH = 1 << 1,
  XCRASH_THREADS = 1 << 2,
  TRACE = 1 << 3,
  JSTACK = 1 << 4,
  HS_ERR = 1 << 5,
};

static void open_section(hr_reader *reader, const hr_captures *unused, unsigned section) {
  (void)unused;
  hr_reader_process(reader)->open_sections |= section;
}

static void close_section(hr_reader *reader, const hr_captures *unused, unsigned section) {
  (void)unused;
  if (reader->dump.process) reader->dump.process->open_sections &= ~section;
}

// In a log, debuggerd writes only a tombstone's head.
static void start_tombstone(hr_reader *reader, const hr_captures *unused, unsigned section) {
  (void)unused;
  hr_process *process = hr_reader_start_dump(reader);
  process->on_android = true;
  if (hr_reader_line_is_bare(reader)) process->open_sections = section;
}

static void is_xcrash(hr_reader *reader, const hr_captures *unused, unsigned section) {
  (void)unused;
  hr_process *process = hr_reader_process(reader);
  process->from_xcrash = true;
  process->open_sections = section;
}

static void start_xcrash_threads(hr_reader *reader, const hr_captures *unused, unsigned section) {
  (void)unused;
  hr_process *process = reader->dump.process;
  if (process && process->from_xcrash) process->open_sections |= section;
}

// The open dump, if it can be of `pid`; or else a new one.
static hr_process *dump_of(hr_reader *reader, uint32_t pid) {
  hr_process *process = hr_reader_process(reader);
  if (process->pid != pid && process->pid != 0) process = hr_reader_start_dump(reader);
  process->pid = pid;
  return process;
}

static void name_crashed_process(hr_reader *reader, const hr_captures *found, unsigned name) {
  hr_process_set_name(dump_of(reader, found->pid), found->texts[name]);
}

static void add_native_thread(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  hr_text name = found->texts[0];
  while (name.length > 0 && hr_is_blank(name.at[name.length - 1])) name.length--;
  hr_reader_add_thread(reader, name, 0, false);
}

// Any program may log "pid: 7" of another, so this counts only outside logs.
static void set_bare_pid(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  if (hr_reader_line_is_bare(reader) && found->pid != 0) dump_of(reader, found->pid);
}

static void start_trace(hr_reader *reader, const hr_captures *found, unsigned section) {
  hr_process *process = hr_reader_start_dump(reader);
  process->pid = found->pid;
  process->open_sections = section;
}

static void start_hs_err(hr_reader *reader, const hr_captures *unused, unsigned argument) {
  (void)unused, (void)argument;
  hr_process *process = reader->dump.process;
  if (process && (process->map || process->dump.threads.count > 0)) hr_reader_start_dump(reader);
}

static void start_jstack(hr_reader *reader, const hr_captures *unused, unsigned section) {
  (void)unused;
  hr_process *process = hr_reader_process(reader);
  uint32_t pid = process->pid;
  if (!process->is_dump || process->dump.threads.count > 0) process = hr_reader_start_dump(reader);
  process->pid = pid;
  process->open_sections |= section;
}

// A bugreport's sections, and the reports of its DropBox, have nothing to do with each other.
static void start_bugreport_section(hr_reader *reader, const hr_captures *found,
                                    unsigned is_title) {
  reader->in_bugreport |= is_title;
  if (!reader->in_bugreport || reader->line.format != HR_LOG_BARE) return;
  reader->entry.is_long = false;
  hr_reader_start_dump(reader)->pid = found->pid;
}

static void set_name(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  hr_text name = found->texts[0];
  const char *blank = memchr(name.at, ' ', name.length);
  if (blank != NULL) name.length = (size_t)(blank - name.at);
  if (name.length > 0 && name.at[name.length - 1] == ',') name.length--;
  const char *slash = memrchr(name.at, '/', name.length);
  if (slash != NULL) name = hr_text_from(name, (size_t)(slash + 1 - name.at));
  hr_process_set_name(hr_reader_process(reader), name);
}

static void set_bare_name(hr_reader *reader, const hr_captures *found, unsigned argument) {
  if (hr_reader_line_is_bare(reader)) set_name(reader, found, argument);
}

static void renew_pid(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  hr_record_renew_pid(reader->record, found->pid, found->texts[0]);
}

static void set_value(hr_reader *reader, hr_clue_kind kind, uint64_t value) {
  hr_process_set_clue(hr_reader_process(reader), kind, value, hr_reader_quote(reader));
}

// In a log, such a figure may be of any process, or of none.
static void set_clue(hr_reader *reader, const hr_captures *found, unsigned kind) {
  bool in_logged_dump = reader->dump.process && reader->dump.writer == reader->line.pid;
  if (hr_reader_line_is_bare(reader) || in_logged_dump) set_value(reader, kind, found->numbers[0]);
}

static void set_own_clue(hr_reader *reader, const hr_captures *found, unsigned kind) {
  set_value(reader, kind, found->numbers[0]);
}

static void set_group_tasks(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  set_value(reader, HR_CLUE_GROUP_TASKS, found->numbers[0]);
  set_value(reader, HR_CLUE_GROUP_TASK_LIMIT, found->numbers[1]);
}

// Descriptors are handed out lowest first, so the highest shows how many were ever open at once.
static void count_fd(hr_reader *reader, const hr_captures *found, unsigned kind) {
  if (hr_reader_line_is_bare(reader)) set_value(reader, kind, found->numbers[0] + 1);
}

static void set_bits(hr_reader *reader, const hr_captures *found, unsigned kind) {
  set_value(reader, kind, hr_text_contains(found->texts[0], "64") ? 64 : 32);
}

static void set_java_heap(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)unused;
  hr_reader_process(reader)->java_heap = (hr_range){found->numbers[0], found->numbers[1]};
}

static void read_logged_report(hr_reader *reader, const hr_captures *found, unsigned unused) {
  (void)found, (void)unused;
  hr_text json = reader->line.body;
  char *copy = memcpy(hr_zeroed(json.length, 1), json.at, json.length);
  hr_report_take(reader->record, reader->place, copy, &json.length);
  free(copy);
}

const hr_line_rule hr_dump_rules[] = {
    {"{\"format\":\"headroom-report\",", read_logged_report, 0},

    // Tombstones and xCrash
    {"*** *** *** *** ***", start_tombstone, TOMBSTONE},
    {"Tombstone maker:", is_xcrash, XCRASH},
    {"--- --- --- ---", start_xcrash_threads, XCRASH_THREADS},
    {"+++ +++ +++ +++", close_section, XCRASH_THREADS},
    {"memory info:", close_section, XCRASH},
    {"memory map", close_section, TOMBSTONE},
    {"memory map (%n entr", set_clue, HR_CLUE_MAPPINGS},
    {"pid: %p, %stid: %d, name: %t>>> %t <<<", name_crashed_process, 1},
    {"pid: %p, %stid: %d, name: %t>>> ", add_native_thread, 0},
    {"pid: %p%_>>> %t <<<", name_crashed_process, 0},
    {"ABI: '%t'", set_bits, HR_CLUE_BITS},
    {"fd %n: ", count_fd, HR_CLUE_FDS},
    {"(number of FDs: %n)", set_clue, HR_CLUE_FDS},

    // ANR traces and bugreports
    {"----- pid %p at ", start_trace, TRACE},
    {"----- end %d", close_section, TRACE},
    {"Cmd line: %t", set_name, 0},
    {"DALVIK THREADS (%n)", set_own_clue, HR_CLUE_JAVA_THREADS},
    {"== dumpstate: ", start_bugreport_section, true},
    {"------ %s) ------", start_bugreport_section, false},
    {"------ %s (/proc/%p/", start_bugreport_section, false},
    {"========================================%$", start_bugreport_section, false},

    // logcat
    {"Start proc %p:%t/", renew_pid, 0},
    {"Process %s (pid %p) has died", renew_pid, 0},
    {"Process: %t, PID: %p", name_crashed_process, 0},
    {"Process: %t", set_bare_name, 0},

    // HotSpot
    {"# A fatal error has been detected by the Java", start_hs_err, 0},
    {"# There is insufficient memory for the Java", start_hs_err, 0},
    {"#%_%s, pid=%p, tid=", set_bare_pid, 0},
    {"# Java VM: %t VM (", set_bits, HR_CLUE_BITS},
    {"---------------  T H R E A D", open_section, HS_ERR},
    {"vm_info: ", close_section, HS_ERR},
    {"Heap address: %h, size: %n", set_java_heap, 0},
    {"Total number of mappings: %n", set_clue, HR_CLUE_MAPPINGS},
    {"rlimit%s STACK %n", set_clue, HR_CLUE_STACK_LIMIT},
    {"rlimit%s NPROC %n", set_clue, HR_CLUE_USER_TASK_LIMIT},
    {"rlimit%s NOFILE %n", set_clue, HR_CLUE_FD_LIMIT},
    {"rlimit%s AS %n", set_clue, HR_CLUE_SIZE_LIMIT},
    {"Virtual Size: %kK", set_clue, HR_CLUE_SIZE},
    {"Virtual Size: %s(peak: %kK", set_clue, HR_CLUE_PEAK_SIZE},
    {"/proc/sys/kernel/threads-max%s: %n", set_clue, HR_CLUE_SYSTEM_TASK_LIMIT},
    {"/proc/sys/vm/max_map_count%s: %n", set_clue, HR_CLUE_MAPPING_LIMIT},
    {"maximum number of tasks: %n", set_clue, HR_CLUE_GROUP_TASK_LIMIT},
    {"current number of tasks: %n", set_clue, HR_CLUE_GROUP_TASKS},
    {"Full thread dump ", start_jstack, JSTACK},
    {"JNI global ref", close_section, JSTACK},

    // /proc's status, limits and meminfo; ulimit -a; sysctl; systemctl status
    {"Pid:%_%p%$", set_bare_pid, 0},
    {"VmSize:%_%k kB", set_own_clue, HR_CLUE_SIZE},
    {"VmPeak:%_%k kB", set_own_clue, HR_CLUE_PEAK_SIZE},
    {"Threads:%_%n%$", set_clue, HR_CLUE_THREADS},
    {"Seccomp:%_%n", set_clue, HR_CLUE_SECCOMP},
    {"Max address space%_%n%_", set_own_clue, HR_CLUE_SIZE_LIMIT},
    {"VmData:%_%k kB", set_own_clue, HR_CLUE_DATA},
    {"Max data size%_%n%_", set_own_clue, HR_CLUE_DATA_LIMIT},
    {"Max stack size%_%n%_", set_own_clue, HR_CLUE_STACK_LIMIT},
    {"Max processes%_%n%_", set_own_clue, HR_CLUE_USER_TASK_LIMIT},
    {"Max open files%_%n%_", set_own_clue, HR_CLUE_FD_LIMIT},
    {"CommitLimit:%_%k kB", set_clue, HR_CLUE_COMMIT_LIMIT},
    {"Committed_AS:%_%k kB", set_clue, HR_CLUE_COMMITTED},
    {"virtual memory %s-v) %k", set_clue, HR_CLUE_SIZE_LIMIT},
    {"stack size %s-s) %k", set_clue, HR_CLUE_STACK_LIMIT},
    {"max user processes %s-u) %n", set_clue, HR_CLUE_USER_TASK_LIMIT},
    {"open files %s-n) %n", set_clue, HR_CLUE_FD_LIMIT},
    {"vm.max_map_count = %n", set_clue, HR_CLUE_MAPPING_LIMIT},
    {"kernel.threads-max = %n", set_clue, HR_CLUE_SYSTEM_TASK_LIMIT},
    {"Tasks: %n (limit: %n)", set_group_tasks, 0},
    {NULL, NULL, 0},
};

#include "governor/self_report.h"

#include <errno.h>
#include <stdlib.h>

#include "governor/board.h"
#include "governor/options.h"
#include "governor/report_file.h"
#include "governor/state.h"
#include "governor/thread.h"
#include "inspect/report.h"
#include "os/sys.h"

// Threads that fail together wait for the first one's report, lest they end the process under it.
#define PATIENCE (5 * HR_SECOND)
#define FAILURE_INTERVAL (60 * HR_SECOND)

// For the file and the memory of last resort. A request may block on its reader or in malloc, so it
// takes this only if it must.
static hr_lock lock;

static bool take_lock(void) {
  static atomic_long owning_process;
  long pid = hr_syscall(SYS_getpid), earlier = atomic_exchange(&owning_process, pid);
  if (earlier != 0 && earlier != pid) lock = (hr_lock){0}; // its holder stayed in the parent
  return hr_lock_take(&lock, PATIENCE);
}

static bool map_memory(hr_snapshot_request *request) {
  for (size_t size = hr_page_up(hr_snapshot_memory(0)); size > HR_SNAPSHOT_LEAST_MEMORY;
       size = hr_page_down(size / 2)) {
    void *memory = hr_pages_allocate(size);
    if (memory == NULL) continue;
    request->memory = memory;
    request->size = size;
    return true;
  }
  return false;
}

static const char *cause_key(hr_cause cause) {
  switch (cause) {
    case HR_CAUSE_ADDRESS_LIMIT:
    case HR_CAUSE_NO_RANGE:
      return "address-space";
    case HR_CAUSE_MAP_COUNT:
      return "map-count";
    case HR_CAUSE_COMMIT_LIMIT:
      return "commit-limit";
    case HR_CAUSE_TASK_LIMIT:
      return "task-limit";
    default:
      return "undecided";
  }
}

static void write_failure(hr_json_writer *json, const hr_request *failed,
                          const hr_snapshot *snapshot) {
  // A full space still has slivers free, and so does one from which threads have just been refused.
  const hr_address_space *space = &snapshot->space;
  bool in_pieces = failed->cause == HR_CAUSE_NO_RANGE && space->free > space->total / 16 &&
                   space->free > failed->bytes && space->largest_free[0].size < failed->bytes;
  hr_json_put(json, "failure:{ call:%s bytes:%zu cause:%s }", failed->call, failed->bytes,
              in_pieces ? "fragmentation" : cause_key(failed->cause));
}

static int report(hr_json_writer *json, const char *reason, const hr_request *failed,
                  bool has_lock) {
  static uint64_t last_resort[HR_SNAPSHOT_LEAST_MEMORY / sizeof(uint64_t)];
  hr_snapshot_request request = {
      .board = &hr_this_board, .memory = last_resort, .size = sizeof last_resort};
  bool mapped = map_memory(&request), locks = !mapped && !has_lock;
  if (locks && !take_lock()) return EBUSY;
  int error;
  hr_snapshot *snapshot = hr_snapshot_take(&request, &error);
  if (snapshot != NULL) {
    const hr_limits *limits = hr_limits_read(snapshot);
    hr_report_begin(json, snapshot, reason);
    hr_json_number(json, "threads_created", hr_threads_created);
    if (failed) write_failure(json, failed, snapshot);
    if (limits) hr_report_limits(json, limits);
    hr_report_threads(json, snapshot);
    hr_report_end(json);
  }
  if (mapped) hr_pages_unmap((uintptr_t)request.memory, request.size);
  if (locks) hr_lock_release(&lock);
  return error;
}

int hr_report_self(void (*write)(const char *text, size_t length, void *context), void *context) {
  return report(&(hr_json_writer){.write = write, .context = context}, "request", NULL, false);
}

static hr_report_rank rank_at_exit(void) {
  if (hr_threads_created) return HR_RANK_THREADS;
  const char *command = HR_IN_APP ? NULL : getenv(HR_COMMAND_VARIABLE);
  bool is_child = command && (long)hr_proc_number(command, 0) != hr_syscall(SYS_getpid);
  return is_child ? HR_RANK_NOTHING : HR_RANK_NO_THREADS;
}

static void save(const hr_request *failed) {
  hr_report_rank rank = failed ? HR_RANK_FAILURE : rank_at_exit();
  hr_report_file file;
  if (!hr_report_file_open(&file, hr_options.report, rank)) return;
  hr_json_writer json = {.write = hr_report_file_write, .context = &file};
  report(&json, failed ? "failure" : "exit", failed, true);
  hr_report_file_close(&file);
}

void hr_report_failure(const hr_request *request) {
  static uint64_t next_time;
  static bool saved_a_probe;
  if (hr_options.report[0] == '\0' || !take_lock()) return;
  int saved_errno = errno;
  // A large mapping may be a mere probe, so it never replaces or delays the report of a real end.
  bool is_end = request->for_thread || request->bytes <= HR_MB;
  if (is_end ? hr_sys_now() >= next_time : !saved_a_probe) {
    save(request);
    saved_a_probe = true;
    if (is_end) next_time = hr_sys_now() + FAILURE_INTERVAL;
  }
  hr_lock_release(&lock);
  errno = saved_errno;
}

__attribute__((destructor)) static void report_exit(void) {
  if (hr_options.report[0] == '\0' || !hr_governor.active || !take_lock()) return;
  save(NULL);
  hr_lock_release(&lock);
}

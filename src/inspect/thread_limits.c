#include "inspect/thread_limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inspect/cgroup.h"
#include "os/pages.h"
#include "os/sys.h"

const hr_limit_info *hr_limit_describe(hr_limit_id id) {
  static const hr_limit_info all[] = {
      [HR_LIMIT_ADDRESSES] = {"address space", "address-space", "bytes"},
      [HR_LIMIT_AS] = {"RLIMIT_AS", "address-space", "bytes"},
      [HR_LIMIT_DATA] = {"RLIMIT_DATA", "address-space", "bytes"},
      [HR_LIMIT_STACK] = {"RLIMIT_STACK", "stack-size", "bytes"},
      [HR_LIMIT_NPROC] = {"RLIMIT_NPROC", "task-limit", "tasks"},
      [HR_LIMIT_THREADS_MAX] = {"threads-max", "task-limit", "tasks"},
      [HR_LIMIT_PID_MAX] = {"pid_max", "task-limit", "tasks"},
      [HR_LIMIT_CGROUP] = {"pids.max", "task-limit", "tasks"},
      [HR_LIMIT_MAP_COUNT] = {"max_map_count", "map-count", "mappings"},
      [HR_LIMIT_COMMIT] = {"CommitLimit", "commit-limit", "kilobytes"},
      [HR_LIMIT_NOFILE] = {"RLIMIT_NOFILE", "fd-limit", "descriptors"},
  };
  return &all[id];
}

static hr_word less(hr_word value, hr_word taken) { return value > taken ? value - taken : 0; }
static hr_word lesser(hr_word a, hr_word b) { return a < b ? a : b; }

// A thread that finds no room for an arena shares one, so arenas never refuse a thread themselves.
static hr_word threads_in_addresses(hr_word room, const hr_thread_cost *cost) {
  hr_word each = cost->stack + cost->other_bytes, threads = 0;
  for (; threads < cost->new_arenas && room >= each + HR_ARENA_SIZE; threads++)
    room -= each + HR_ARENA_SIZE;
  return threads + room / each;
}

static hr_word threads_in_mappings(hr_word room, const hr_thread_cost *cost) {
  hr_word merges = HR_IN_APP ? 0 : cost->side_mappings_in_holes;
  hr_word room_for_arenas = room + lesser(merges, room / (cost->mappings + 1));
  room -= 2 * lesser(cost->new_arenas, room_for_arenas / (cost->mappings + 2));
  if (merges > 0 && cost->mappings > 1) room += lesser(merges, room / (cost->mappings - 1));
  return room / cost->mappings;
}

static hr_word threads_left(const hr_limit *limit, const hr_thread_cost *cost) {
  enum { RESERVED_PIDS = 300 }; // the kernel hands these out only once
  if (limit->waived || limit->limit == HR_UNKNOWN || limit->used == HR_UNKNOWN) return HR_UNKNOWN;
  hr_word room = less(limit->limit, limit->used);
  hr_word writable = less(cost->stack, 2 * hr_page_size()) + hr_page_size() + cost->other_bytes;
  switch (limit->id) {
    case HR_LIMIT_ADDRESSES:
      return lesser(cost->stacks_that_fit, threads_in_addresses(room, cost));
    case HR_LIMIT_AS:
      return threads_in_addresses(room, cost);
    case HR_LIMIT_DATA:
      return room / writable;
    case HR_LIMIT_COMMIT:
      return room / (writable / 1024);
    case HR_LIMIT_STACK:
      return HR_UNKNOWN;
    case HR_LIMIT_PID_MAX:
      return less(room, RESERVED_PIDS);
    case HR_LIMIT_MAP_COUNT:
      return threads_in_mappings(room, cost);
    case HR_LIMIT_NOFILE:
      return cost->descriptors ? room / cost->descriptors : HR_UNKNOWN;
    default:
      return room;
  }
}

void hr_limits_forecast(hr_limits *limits) {
  limits->binding = 0;
  for (size_t i = 0; i < limits->count; i++) {
    limits->all[i].threads_left = threads_left(&limits->all[i], &limits->cost);
    if (limits->all[i].threads_left < limits->all[limits->binding].threads_left)
      limits->binding = i;
  }
}

typedef struct {
  hr_snapshot *snapshot;
  hr_limits *limits;
  hr_word user, count;
} reading;

// A caller that is another process counts as a task, but will soon be gone.
static hr_word visitors(const reading *read) { return !HR_IS_SELF(&read->snapshot->proc); }

static hr_limit *add(reading *read, hr_limit_id id, hr_word limit, hr_word used) {
  hr_limit *added = &read->limits->all[read->limits->count++];
  *added = (hr_limit){.id = id, .limit = limit, .hard_limit = HR_UNKNOWN, .used = used};
  return added;
}

static hr_limit *add_rlimit(reading *read, hr_limit_id id, const char *label, hr_word used) {
  const char *values = hr_proc_after(hr_proc_read(&read->snapshot->proc, "limits"), label);
  hr_limit *added = add(read, id, hr_proc_number(values, 0), used);
  added->hard_limit = hr_proc_number(values, 1);
  return added;
}

static hr_word system_number(hr_proc *proc, const char *name) {
  return hr_proc_number(hr_proc_read_system(proc, name), 0);
}

static hr_word kilobytes(hr_word number) { return number == HR_UNKNOWN ? number : number * 1024; }

static bool count_users_tasks(int pid, void *context) {
  reading *read = context;
  char name[24];
  snprintf(name, sizeof name, "%d/status", pid);
  const char *status = hr_proc_read_system(&read->snapshot->proc, name);
  hr_word threads = hr_proc_field(status, "Threads:");
  if (threads != HR_UNKNOWN && hr_proc_field(status, "Uid:") == read->user &&
      !(visitors(read) && pid == hr_syscall(SYS_getpid)))
    read->count += threads;
  return true;
}

static void add_user_limit(reading *read) {
  const hr_word admin_or_resource = 1U << 21 | 1U << 24; // capabilities
  hr_proc *proc = &read->snapshot->proc;
  bool in_first_namespace = hr_proc_number(hr_proc_read(proc, "uid_map"), 2) >= UINT32_MAX;
  const char *status = hr_proc_read(proc, "status");
  hr_word capabilities = (hr_word)strtoull(hr_proc_after(status, "CapEff:"), NULL, 16);
  read->user = hr_proc_field(status, "Uid:");
  read->count = 0;
  hr_proc_each_number(proc->root, count_users_tasks, read);
  add_rlimit(read, HR_LIMIT_NPROC, "Max processes", read->count)->waived =
      in_first_namespace && (read->user == 0 || capabilities & admin_or_resource);
}

static void add_group_limit(const char *folder, hr_word limit, hr_word used, void *context) {
  enum { LIMITS_TO_COME = 3 };
  reading *read = context;
  size_t size = strlen(folder) + 1;
  char *copy = hr_proc_take(&read->snapshot->proc, size);
  if (copy && read->limits->count + LIMITS_TO_COME < HR_MOST_LIMITS)
    add(read, HR_LIMIT_CGROUP, limit, used)->folder = memcpy(copy, folder, size);
}

static void add_task_limits(reading *read) {
  hr_proc *proc = &read->snapshot->proc;
  add_user_limit(read);
  const char *total = strchr(hr_proc_read_system(proc, "loadavg"), '/'); // as "2/345"
  hr_word tasks = total ? hr_proc_number(total + 1, 0) : HR_UNKNOWN;
  if (tasks != HR_UNKNOWN) tasks = less(tasks, visitors(read));
  add(read, HR_LIMIT_THREADS_MAX, system_number(proc, "sys/kernel/threads-max"), tasks);
  add(read, HR_LIMIT_PID_MAX, system_number(proc, "sys/kernel/pid_max"), tasks);
  size_t before = read->limits->count;
  if (!HR_IN_APP) hr_cgroup_each_task_limit(proc, add_group_limit, read); // no app may read them
  if (read->limits->count == before) add(read, HR_LIMIT_CGROUP, HR_UNKNOWN, HR_UNKNOWN);
}

static void add_commit_limit(reading *read) {
  enum { STRICT_OVERCOMMIT = 2 };
  hr_proc *proc = &read->snapshot->proc;
  const char *memory = hr_proc_read_system(proc, "meminfo");
  hr_limit *limit = add(read, HR_LIMIT_COMMIT, hr_proc_field(memory, "CommitLimit:"),
                        hr_proc_field(memory, "Committed_AS:"));
  limit->waived = system_number(proc, "sys/vm/overcommit_memory") != STRICT_OVERCOMMIT;
}

static bool count_one(int number, void *count) {
  (void)number;
  ++*(hr_word *)count;
  return true;
}

hr_limits *hr_limits_read(hr_snapshot *snapshot) {
  enum { DEFAULT_MAP_COUNT = 65530 }; // Android lets no app read the setting
  hr_proc *proc = &snapshot->proc;
  const hr_address_space *space = &snapshot->space;
  hr_limits *limits = hr_proc_take(proc, sizeof *limits);
  if (limits == NULL) return NULL;
  reading read = {.snapshot = snapshot, .limits = limits};

  const char *status = hr_proc_read(proc, "status");
  hr_word mapped = kilobytes(hr_proc_field(status, "VmSize:"));
  hr_word data = kilobytes(hr_proc_field(status, "VmData:"));
  hr_word main_stack = kilobytes(hr_proc_field(status, "VmStk:"));
  add(&read, HR_LIMIT_ADDRESSES,
      snapshot->has_space ? (hr_word)(space->total + space->free) : HR_UNKNOWN,
      snapshot->has_space ? (hr_word)space->total : mapped);
  add_rlimit(&read, HR_LIMIT_AS, "Max address space", mapped);
  add_rlimit(&read, HR_LIMIT_DATA, "Max data size", data);
  hr_word stack_limit = add_rlimit(&read, HR_LIMIT_STACK, "Max stack size", main_stack)->limit;
  add_task_limits(&read);
  hr_word most_mappings = system_number(proc, "sys/vm/max_map_count");
  if (most_mappings == HR_UNKNOWN) most_mappings = DEFAULT_MAP_COUNT;
  add(&read, HR_LIMIT_MAP_COUNT, most_mappings, snapshot->has_space ? space->mappings : HR_UNKNOWN);
  add_commit_limit(&read);
  hr_word descriptors = 0;
  if (hr_proc_each_number(hr_proc_path(proc, "fd"), count_one, &descriptors) != 0) {
    descriptors = HR_UNKNOWN;
  } else if (HR_IS_SELF(proc)) {
    descriptors--; // the folder that was being read
  }
  add_rlimit(&read, HR_LIMIT_NOFILE, "Max open files", descriptors);

  hr_thread_cost_estimate(snapshot, stack_limit, descriptors, &limits->cost);
  if (!HR_IS_SELF(proc))
    hr_thread_cost_refine(snapshot, less(most_mappings, space->mappings), &limits->cost);
  hr_limits_forecast(limits);
  return limits;
}

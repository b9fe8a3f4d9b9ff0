// Each figure here is the forecast run again with one thing changed.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor.h"
#include "os/pages.h"

enum { KB = 1024, SMALLEST_USEFUL_STACK = 64 * KB, SMALLEST_JVM_STACK = 256 * KB };

typedef struct {
  hr_snapshot *snapshot;
  const hr_limits *limits;
  const hr_limit *binding;
  hr_diagnosis diagnosis;
} consultation;

static void add(consultation *visit, char *text, char *command) {
  visit->diagnosis.remedies[visit->diagnosis.count++] = (hr_remedy){text, command};
}

static uint64_t forecast(hr_limits *changed) {
  hr_limits_forecast(changed);
  return changed->all[changed->binding].threads_left;
}

static bool is_worth_it(const consultation *visit, uint64_t threads) {
  return threads > visit->binding->threads_left + visit->binding->threads_left / 20;
}

// A quarter of the present size, as a power of two, but at least twice what any member has used.
static uint64_t smaller_stack(const consultation *visit) {
  const hr_thread_cost *cost = &visit->limits->cost;
  hr_runtime_kind runtime = visit->snapshot->runtime;
  uint64_t size = runtime == HR_NATIVE ? SMALLEST_USEFUL_STACK : SMALLEST_JVM_STACK;
  uint64_t used = cost->like ? cost->like->deepest : 0;
  while (size * 8 <= cost->stack || size < 2 * used) size *= 2;
  return size;
}

static char *stack_command(const hr_snapshot *snapshot, uint64_t kb) {
  if (snapshot->runtime == HR_HOTSPOT) return hr_text_format("java -Xss%" PRIu64 "k ...", kb);
  if (snapshot->libc == HR_BIONIC)
    return hr_text_format("Headroom.setThreadStackSize(%" PRIu64 ", onFailure)", kb);
  if (snapshot->runtime == HR_CPYTHON)
    return hr_text_format("threading.stack_size(%" PRIu64 " * 1024)", kb);
  return hr_text_format("headroom run --stack-size %" PRIu64 "K -- COMMAND", kb);
}

static uint64_t limit_of(const hr_limits *limits, hr_limit_id id) {
  const hr_limit *limit = limits->all;
  while (limit->id != id) limit++;
  return limit->limit;
}

static void advise_on_stacks(consultation *visit) {
  hr_limit_id id = visit->binding->id;
  bool counts_bytes = id <= HR_LIMIT_DATA || id == HR_LIMIT_COMMIT;
  if (!counts_bytes) {
    add(visit,
        hr_text_format("Smaller stacks would not help: this limit counts %s.",
                       hr_limit_describe(id)->unit),
        NULL);
    return;
  }
  hr_limits changed = *visit->limits;
  const hr_snapshot *snapshot = visit->snapshot;
  uint64_t size = smaller_stack(visit), page = hr_page_size(), present = changed.cost.stack;
  hr_thread_cost_resize(visit->snapshot, (hr_word)(size + page), &changed.cost);
  uint64_t threads = forecast(&changed);
  const hr_thread_family *like = changed.cost.like;
  // With no room at all, the gain is in the threads that exist.
  visit->diagnosis.smaller_stacks_help =
      size + page < present && (like || is_worth_it(visit, threads));
  if (!visit->diagnosis.smaller_stacks_help) {
    add(visit,
        hr_text_format("Smaller stacks would not help: there is little left to take off %s.",
                       hr_text_size(present).text),
        NULL);
    return;
  }
  bool follows_ulimit = snapshot->libc == HR_GLIBC && snapshot->runtime <= HR_CPYTHON &&
                        present - page == limit_of(visit->limits, HR_LIMIT_STACK);
  add(visit,
      hr_text_format("Smaller stacks would help: at %s, %s more threads would fit%s. Check that "
                     "the deepest recursion still fits.",
                     hr_text_size(size).text, hr_text_count(threads).text,
                     like ? ", and the present ones would take less too" : ""),
      follows_ulimit ? hr_text_format("ulimit -s %" PRIu64, size / KB)
                     : stack_command(snapshot, size / KB));
  if (!snapshot->governed && id <= HR_LIMIT_AS && snapshot->runtime != HR_HOTSPOT) {
    add(visit,
        hr_text_format(
            "Or keep full stacks, and let Headroom trim them only when a call would fail."),
        hr_text_format(snapshot->libc == HR_BIONIC ? "Headroom.install(context)"
                                                   : "headroom run -- COMMAND"));
  }
}

static void advise_on_arenas(consultation *visit) {
  const hr_thread_cost *cost = &visit->limits->cost;
  if (visit->binding->id != HR_LIMIT_AS || cost->arena_limit == 0) return;
  hr_limits changed = *visit->limits;
  uint32_t arenas = cost->arenas + cost->new_arenas;
  if (arenas == 0 && cost->like == NULL) {
    changed.cost.new_arenas = cost->arena_limit;
    add(visit,
        hr_text_format("If the threads call malloc, glibc reserves 64 MB for each of the first %u, "
                       "and only %s fit. To prevent that:",
                       cost->arena_limit, hr_text_count(forecast(&changed)).text),
        hr_text_format("export MALLOC_ARENA_MAX=1"));
  } else if (arenas > 0) {
    changed.cost.new_arenas = 0;
    changed.all[changed.binding].used -= cost->arenas * HR_ARENA_SIZE;
    add(visit,
        hr_text_format(
            "malloc's arenas hold %s, and may take %s. With one arena, %s more threads would fit.",
            hr_text_size(cost->arenas * HR_ARENA_SIZE).text,
            hr_text_size(arenas * HR_ARENA_SIZE).text, hr_text_count(forecast(&changed)).text),
        hr_text_format("export MALLOC_ARENA_MAX=1"));
  }
}

// That descriptors belong to threads is only a guess from their number.
static void advise_on_descriptors(consultation *visit) {
  if (visit->binding->id != HR_LIMIT_NOFILE) return;
  hr_limits changed = *visit->limits;
  changed.cost.descriptors = 0;
  uint64_t threads = forecast(&changed);
  if (threads == HR_UNKNOWN) return;
  add(visit,
      hr_text_format("If new threads open no descriptors, %s more fit, and %s binds instead.",
                     hr_text_count(threads).text,
                     hr_limit_describe(changed.all[changed.binding].id)->name),
      NULL);
}

static void advise_on_rlimit(consultation *visit, char flag, const char *name,
                             const char *setting) {
  const hr_limit *limit = visit->binding;
  uint64_t doubled = 2 * (limit->limit > limit->used ? limit->limit : limit->used);
  uint64_t unit = limit->id <= HR_LIMIT_DATA ? KB : 1;
  bool needs_root = doubled > limit->hard_limit;
  const char *root = needs_root ? " That is above the hard limit, and needs root." : "";
  if (visit->snapshot->proc.is_self) {
    add(visit,
        hr_text_format("Double the limit in this shell (%s= in a systemd unit).%s", setting, root),
        hr_text_format("ulimit -%s%c %" PRIu64, needs_root ? "" : "S", flag, doubled / unit));
    return;
  }
  add(visit,
      hr_text_format("Double the limit now (for the next start: `ulimit -%c %" PRIu64
                     "`, or %s= in a systemd unit).%s",
                     flag, doubled / unit, setting, root),
      hr_text_format("prlimit --pid %d --%s=%" PRIu64 "%s", visit->snapshot->pid, name, doubled,
                     needs_root ? "" : ":"));
}

static void advise_on_sysctl(consultation *visit, const char *name, uint64_t most) {
  uint64_t doubled = 2 * visit->binding->limit;
  add(visit, hr_text_format("Raise the limit for the whole machine, as root."),
      hr_text_format("sysctl -w %s=%" PRIu64, name, doubled < most ? doubled : most));
}

static void advise_on_addresses(consultation *visit) {
  const hr_address_space *space = &visit->snapshot->space;
  uint64_t unusable = visit->limits->cost.too_small_free;
  if (unusable > space->free / 4) {
    add(visit,
        hr_text_format("The space is fragmented: %s of the %s that is free lies in ranges too "
                       "small for a stack.",
                       hr_text_size(unusable).text, hr_text_size(space->free).text),
        NULL);
  }
  if (hr_address_space_is_32_bit(space))
    add(visit,
        hr_text_format(
            "No setting gives a 32-bit process more addresses. A 64-bit build has no such limit."),
        NULL);
}

static void advise_on_limit(consultation *visit) {
  enum { MOST_PIDS = 1 << 22 };
  const hr_limit *limit = visit->binding;
  switch (limit->id) {
    case HR_LIMIT_AS:
      advise_on_rlimit(visit, 'v', "as", "LimitAS");
      break;
    case HR_LIMIT_DATA:
      advise_on_rlimit(visit, 'd', "data", "LimitDATA");
      break;
    case HR_LIMIT_NPROC:
      advise_on_rlimit(visit, 'u', "nproc", "LimitNPROC");
      break;
    case HR_LIMIT_NOFILE:
      advise_on_rlimit(visit, 'n', "nofile", "LimitNOFILE");
      break;
    case HR_LIMIT_THREADS_MAX:
      advise_on_sysctl(visit, "kernel.threads-max", INT32_MAX / 2);
      break;
    case HR_LIMIT_PID_MAX:
      advise_on_sysctl(visit, "kernel.pid_max", MOST_PIDS);
      break;
    case HR_LIMIT_MAP_COUNT:
      advise_on_sysctl(visit, "vm.max_map_count", INT32_MAX);
      break;
    case HR_LIMIT_COMMIT:
      add(visit,
          hr_text_format("Add swap, or turn strict overcommit off for the whole machine, as root."),
          hr_text_format("sysctl -w vm.overcommit_memory=0"));
      break;
    case HR_LIMIT_CGROUP: // a quote in its name would end the quoting of a command for root
      add(visit,
          hr_text_format("Double the group's limit, as root (TasksMax= in a systemd unit, "
                         "--pids-limit for a container)."),
          strchr(limit->folder, '\'') ? NULL
                                      : hr_text_format("echo %" PRIu64 " > '%s/pids.max'",
                                                       2 * (uint64_t)limit->limit, limit->folder));
      break;
    default:
      advise_on_addresses(visit);
  }
}

hr_diagnosis hr_doctor_advise(hr_snapshot *snapshot, const hr_limits *limits) {
  consultation visit = {snapshot, limits, &limits->all[limits->binding], {0}};
  if (visit.binding->threads_left == HR_UNKNOWN) return visit.diagnosis;
  advise_on_stacks(&visit);
  advise_on_arenas(&visit);
  advise_on_descriptors(&visit);
  advise_on_limit(&visit);
  if (snapshot->governed && visit.binding->id <= HR_LIMIT_AS)
    add(&visit,
        hr_text_format("Headroom governs this process, and will make more room at that point."),
        NULL);
  return visit.diagnosis;
}

void hr_diagnosis_free(hr_diagnosis *diagnosis) {
  for (size_t i = 0; i < diagnosis->count; i++) {
    free(diagnosis->remedies[i].text);
    free(diagnosis->remedies[i].command);
  }
}

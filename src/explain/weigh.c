#include "explain/weigh.h"

#include <stdarg.h>
#include <stdio.h>

#define MB ((uint64_t)1 << 20)
#define SIZE(bytes) hr_text_size(bytes).text
#define COUNT(count) hr_text_count(count).text

// A dump is made a moment after the failure, and a full address space still has its slivers.
static const uint64_t slack = 32 * MB, slivers = 64 * MB, near_ceiling = 160 * MB;
static const uint64_t ceilings_32_bit[] = {3072 * MB, 4096 * MB}, ceiling_android = 512 * 1024 * MB;
static const uint64_t large_range = 16 * MB; // a healthy process has a free range of this size
enum { DEFAULT_MAPPING_LIMIT = 65530, MAPPINGS_SLACK = 64, MOST_MAPPINGS_A_THREAD = 8 };
enum { OLD_FD_LIMIT = 1024, ANDROID_FD_LIMIT = 32768, FDS_SLACK = 8 };

static const hr_weight unknown = {.outcome = HR_OPEN};

__attribute__((format(printf, 4, 5))) static hr_weight weight(hr_outcome outcome, const hr_quote *a,
                                                              const hr_quote *b, const char *format,
                                                              ...) {
  hr_weight result = {.outcome = outcome, .quotes = {a, b}};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.reason, sizeof result.reason, format, arguments);
  va_end(arguments);
  return result;
}

// NULL if it is unknown, or was logged at another time.
static const hr_clue *clue(const hr_failure *failure, hr_clue_kind kind) {
  const hr_clue *found = hr_process_clue(failure->process, kind);
  bool stale =
      found && hr_times_differ(found->quote.seconds, failure->seconds, HR_SAME_MOMENT_SECONDS);
  return stale ? NULL : found;
}

static const hr_map *whole_map(const hr_failure *failure) {
  const hr_map *map = failure->process->map;
  return map && !map->space.cut_off ? map : NULL;
}

typedef struct {
  uint64_t value;
  const hr_quote *quote; // NULL if it is unknown
} figure;

static figure figure_of(const hr_clue *known) {
  return known ? (figure){known->value, &known->quote} : (figure){0, NULL};
}

static figure size_of(const hr_failure *failure) {
  const hr_clue *size = failure->size ? failure->size : clue(failure, HR_CLUE_SIZE);
  const hr_map *map = whole_map(failure);
  return size || !map ? figure_of(size) : (figure){map->space.total, &map->first};
}

static figure bits_of(const hr_failure *failure) {
  const hr_map *map = whole_map(failure);
  if (map) return (figure){hr_address_space_is_32_bit(&map->space) ? 32 : 64, &map->first};
  figure size = size_of(failure);
  if (size.value > ceilings_32_bit[1]) return (figure){64, size.quote};
  return figure_of(hr_process_clue(failure->process, HR_CLUE_BITS));
}

// 0 if it cannot be told.
static uint64_t request_of(const hr_failure *failure) {
  if (failure->request > 0 || !failure->of_thread) return failure->request;
  if (failure->on_android) return MB;
  const hr_clue *stack = clue(failure, HR_CLUE_STACK_LIMIT);
  return stack && stack->value != HR_UNLIMITED ? stack->value : 8 * MB; // as glibc chooses
}

static bool lacks(uint64_t limit, uint64_t used, uint64_t request, uint64_t margin) {
  return used >= limit || limit - used < margin || limit - used - margin < request;
}

static hr_weight weigh_size_limit(const hr_failure *failure, const hr_clue *limit) {
  figure size = size_of(failure), peak = figure_of(clue(failure, HR_CLUE_PEAK_SIZE));
  uint64_t request = request_of(failure), margin = failure->failed ? slack : large_range / 2;
  bool peaked = failure->failed && peak.quote && !lacks(limit->value, size.value, request, margin);
  if (peaked && !failure->size) size = peak;
  if (size.quote && lacks(limit->value, size.value, request, margin)) {
    return weight(HR_CONFIRMED, &limit->quote, size.quote,
                  "It had mapped %s of the %s that its limit (ulimit -v) allows.", SIZE(size.value),
                  SIZE(limit->value));
  }
  if (request > 0 && (peaked || failure->size)) {
    return weight(HR_RULED_OUT, &limit->quote, size.quote,
                  "It was not the address limit: %s of %s were mapped.", SIZE(size.value),
                  SIZE(limit->value));
  }
  const hr_clue *tasks = clue(failure, HR_CLUE_USER_TASK_LIMIT);
  if (failure->of_thread && request > 0 && tasks && limit->value / request < tasks->value / 2) {
    return weight(
        HR_SUGGESTED, &limit->quote, NULL,
        "This limit has room for at most %s such stacks, far fewer than ulimit -u allows.",
        COUNT(limit->value / request));
  }
  return weight(HR_OPEN, &limit->quote, NULL, "Its addresses are limited to %s.",
                SIZE(limit->value));
}

static hr_weight weigh_32_bit_map(const hr_failure *failure, const hr_map *map, hr_fault cause) {
  uint64_t free = map->space.free, largest = map->space.largest_free[0].size;
  uint64_t request = request_of(failure);
  hr_fault found = HR_FAULT_NONE;
  if (free < slivers || free < request) {
    found = HR_FAULT_ADDRESS_SPACE;
  } else if (request > 0 ? largest < request : largest < large_range && largest < free / 8) {
    found = HR_FAULT_FRAGMENTATION;
  } else if (request == 0) {
    if (cause != HR_FAULT_FRAGMENTATION || !failure->failed || largest >= free / 8) return unknown;
    return weight(HR_SUGGESTED, &map->first, NULL,
                  "%s are free, but the largest free range has only %s.", SIZE(free),
                  SIZE(largest));
  }
  return weight(found == cause ? HR_CONFIRMED : HR_RULED_OUT, &map->first, NULL,
                "The map shows %s of %s in use. %s are free, and the largest free range has %s.",
                SIZE(map->space.total), SIZE(map->space.ceiling), SIZE(free), SIZE(largest));
}

// With no map, a 32-bit process's ceiling is not known: it is 3 GB on a 32-bit kernel.
static hr_weight weigh_32_bit_size(const hr_failure *failure, figure size, hr_fault cause) {
  enum { ROOM_FOR_FRAGMENTS = 256 }; // times the request: that much room cannot all be slivers
  uint64_t ceiling = ceilings_32_bit[size.value > ceilings_32_bit[0]],
           request = request_of(failure);
  uint64_t room = size.value < ceiling ? ceiling - size.value : 0;
  if (room < near_ceiling &&
      (failure->failed || (room < slivers && ceiling > ceilings_32_bit[0]))) {
    return weight(cause == HR_FAULT_ADDRESS_SPACE ? HR_CONFIRMED : HR_RULED_OUT, size.quote, NULL,
                  "It had mapped %s, and a 32-bit process has %s of addresses.", SIZE(size.value),
                  SIZE(ceiling));
  }
  if (request == 0 || room / ROOM_FOR_FRAGMENTS < request) return unknown;
  return weight(HR_RULED_OUT, size.quote, NULL,
                "It had mapped only %s, so a 32-bit process had room.", SIZE(size.value));
}

static hr_weight weigh_ceiling(const hr_failure *failure, hr_fault cause) {
  figure bits = bits_of(failure), size = size_of(failure);
  const hr_map *map = whole_map(failure);
  if (bits.value == 64) {
    if (failure->on_android && size.value <= ceiling_android &&
        lacks(ceiling_android, size.value, request_of(failure), ceiling_android / 16)) {
      return weight(cause == HR_FAULT_ADDRESS_SPACE ? HR_SUGGESTED : HR_OPEN, size.quote, NULL,
                    "It had mapped %s, and arm64 Android has 512 GB of addresses.",
                    SIZE(size.value));
    }
    return weight(HR_RULED_OUT, bits.quote, NULL, "A 64-bit process has addresses to spare.");
  }
  // The size in the failure's own line outranks a map that may have been made later.
  hr_weight by_size = size.quote && (bits.value == 32 || failure->on_android || failure->size)
                          ? weigh_32_bit_size(failure, size, cause)
                          : unknown;
  if (map == NULL || (failure->size && size.value > map->space.total + near_ceiling))
    return by_size;
  return weigh_32_bit_map(failure, map, cause);
}

static hr_weight weigh_address_space(const hr_failure *failure) {
  hr_weight ceiling = weigh_ceiling(failure, HR_FAULT_ADDRESS_SPACE);
  const hr_clue *limit = hr_process_clue(failure->process, HR_CLUE_SIZE_LIMIT);
  ceiling.at_ceiling = ceiling.outcome == HR_CONFIRMED;
  if (ceiling.outcome > HR_OPEN) return ceiling;
  if (limit == NULL) return failure->on_android ? ceiling : unknown;
  if (limit->value == HR_UNLIMITED) {
    if (ceiling.outcome != HR_RULED_OUT) return ceiling;
    return weight(HR_RULED_OUT, ceiling.quotes[0], &limit->quote, "%s It has no ulimit -v.",
                  ceiling.reason);
  }
  hr_weight limited = weigh_size_limit(failure, limit);
  return limited.outcome == HR_RULED_OUT && ceiling.outcome == HR_OPEN &&
                 bits_of(failure).value == 32
             ? unknown
             : limited;
}

// Limits that count other processes' threads too can refuse far below their figure, and some are
// not in any dump, so this is never ruled out.
static hr_weight weigh_tasks(const hr_failure *failure) {
  const hr_process *process = failure->process;
  figure threads = figure_of(clue(failure, HR_CLUE_THREADS));
  if (threads.quote == NULL) threads.value = process->dump.total;
  const struct {
    figure used;
    hr_clue_kind limit;
    const char *name;
  } limits[] = {
      {figure_of(clue(failure, HR_CLUE_GROUP_TASKS)), HR_CLUE_GROUP_TASK_LIMIT,
       "its cgroup's pids.max"},
      {threads, HR_CLUE_USER_TASK_LIMIT, "ulimit -u"},
      {threads, HR_CLUE_SYSTEM_TASK_LIMIT, "kernel.threads-max"},
  };
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    const hr_clue *limit = hr_process_clue(process, limits[i].limit);
    uint64_t used = limits[i].used.value;
    if (limit == NULL || used == 0 || used > limit->value) continue; // root is above ulimit -u
    if (limit->value - used <= (failure->failed ? limit->value / 10 : 0)) {
      return weight(HR_CONFIRMED, &limit->quote, limits[i].used.quote,
                    "There were %s tasks, and %s allows %s.", COUNT(used), limits[i].name,
                    COUNT(limit->value));
    }
  }
  return unknown;
}

static hr_weight weigh_mappings(const hr_failure *failure) {
  const hr_clue *known_limit = hr_process_clue(failure->process, HR_CLUE_MAPPING_LIMIT);
  const hr_quote *limit_quote = known_limit ? &known_limit->quote : NULL;
  uint64_t limit = known_limit ? known_limit->value : DEFAULT_MAPPING_LIMIT;
  const hr_map *map = whole_map(failure);
  figure count =
      map ? (figure){map->space.mappings, &map->first} : figure_of(clue(failure, HR_CLUE_MAPPINGS));
  if (count.quote != NULL) {
    if (count.value > limit + MAPPINGS_SLACK) return unknown; // the limit was raised
    bool full = count.value + MAPPINGS_SLACK >= limit;
    if (!full && count.value > limit / 2) return unknown;
    return weight(full ? HR_CONFIRMED : HR_RULED_OUT, count.quote, limit_quote,
                  "It had %s mappings, and vm.max_map_count is %s%s.", COUNT(count.value),
                  COUNT(limit), known_limit ? "" : " by default");
  }
  figure size = size_of(failure), threads = figure_of(clue(failure, HR_CLUE_THREADS));
  uint64_t request = request_of(failure);
  if (!threads.quote && size.quote && request > 0)
    threads = (figure){size.value / request, size.quote};
  if (!failure->of_thread || !threads.quote || threads.value >= limit / MOST_MAPPINGS_A_THREAD)
    return unknown;
  return weight(HR_RULED_OUT, threads.quote, NULL,
                "With %s threads at most, stacks cannot have used up the mappings.",
                COUNT(threads.value));
}

static hr_weight weigh_fds(const hr_failure *failure) {
  const hr_clue *open = clue(failure, HR_CLUE_FDS);
  const hr_clue *known_limit = hr_process_clue(failure->process, HR_CLUE_FD_LIMIT);
  if (open == NULL) return unknown;
  uint64_t limit = known_limit                  ? known_limit->value
                   : open->value > OLD_FD_LIMIT ? ANDROID_FD_LIMIT
                                                : OLD_FD_LIMIT;
  bool full = lacks(limit, open->value, 0, FDS_SLACK);
  if (full ? !known_limit && !failure->failed : open->value > limit / 2) return unknown;
  return weight(full ? HR_CONFIRMED : HR_RULED_OUT, &open->quote,
                known_limit ? &known_limit->quote : NULL,
                "It had %s descriptors, and the limit is %s%s.", COUNT(open->value),
                known_limit ? "" : "usually ", COUNT(limit));
}

// Only under ulimit -d or vm.overcommit_memory=2, which are rare, can the kernel refuse something
// as small as a stack. A huge request it may refuse under the default policy too.
static hr_weight weigh_commit(const hr_failure *failure) {
  const hr_clue *used = clue(failure, HR_CLUE_COMMITTED),
                *limit = clue(failure, HR_CLUE_COMMIT_LIMIT);
  uint64_t request = request_of(failure);
  if (failure->on_android || !failure->failed) return (hr_weight){.outcome = HR_RULED_OUT};
  const hr_clue *data = clue(failure, HR_CLUE_DATA),
                *data_limit = clue(failure, HR_CLUE_DATA_LIMIT);
  if (data && data_limit && lacks(data_limit->value, data->value, request, slack)) {
    return weight(HR_CONFIRMED, &data_limit->quote, &data->quote,
                  "It had %s of writable memory, and ulimit -d allows %s.", SIZE(data->value),
                  SIZE(data_limit->value));
  }
  if (used && limit && used->value <= limit->value &&
      lacks(limit->value, used->value, request, slack)) {
    return weight(HR_SUGGESTED, &limit->quote, &used->quote,
                  "The system had committed %s, and its commit limit is %s.", SIZE(used->value),
                  SIZE(limit->value));
  }
  return failure->of_thread || (used && limit && request > 0 && request < large_range)
             ? (hr_weight){.outcome = HR_RULED_OUT}
             : unknown;
}

static hr_weight weigh_seccomp(const hr_failure *failure) {
  const hr_clue *mode = clue(failure, HR_CLUE_SECCOMP), *threads = clue(failure, HR_CLUE_THREADS);
  if (mode && mode->value == 0)
    return weight(HR_RULED_OUT, &mode->quote, NULL, "It has no seccomp filter.");
  if (threads && threads->value > 1) {
    return weight(HR_RULED_OUT, &threads->quote, NULL,
                  "Other threads did start, so no filter forbids them.");
  }
  if (mode && threads && failure->failed) {
    return weight(HR_SUGGESTED, &mode->quote, &threads->quote,
                  "It has a seccomp filter, and its very first thread failed.");
  }
  return unknown;
}

hr_weight hr_weigh(const hr_failure *failure, hr_fault cause) {
  switch (cause) {
    case HR_FAULT_ADDRESS_SPACE:
      return weigh_address_space(failure);
    case HR_FAULT_FRAGMENTATION:
      return weigh_ceiling(failure, cause);
    case HR_FAULT_TASK_LIMIT:
      return weigh_tasks(failure);
    case HR_FAULT_MAP_COUNT:
      return weigh_mappings(failure);
    case HR_FAULT_FD_LIMIT:
      return weigh_fds(failure);
    case HR_FAULT_COMMIT_LIMIT:
      return weigh_commit(failure);
    case HR_FAULT_SECCOMP:
      return weigh_seccomp(failure);
    default:
      return unknown;
  }
}

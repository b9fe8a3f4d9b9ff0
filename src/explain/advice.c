// What to do about a finding, whether Headroom would help, and how to decide what is still open.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "explain/finding.h"
#include "governor/defaults.h"

static const uint64_t arena_size = 64 * HR_MB, worthwhile_gain = 32 * HR_MB;

enum {
  ANDROID,
  LINUX,
  AT_CEILING,
  UNDER_LIMIT,
  SHRUNK,
  AS_ASKED, // not SHRUNK
  THREADS,
  DUPLICATE_CLASS,
  LOADED_TWICE,
  FIRST_RUNTIME
};
#define ALWAYS 0U
#define ON(situation) (1U << (situation))
#define IN(runtime) ON(FIRST_RUNTIME + HR_RUNTIME_##runtime)

static const struct {
  hr_fault cause;
  unsigned needs;
  const char *text;
} advice[] = {
#define ADVICE(cause, needs, text) {HR_FAULT_##cause, needs, text},
#include "explain/advice.def"
};

static const struct {
  hr_help help;
  const char *reason;
} helps[HR_FAULT_COUNT] = {
    [HR_FAULT_UNDECIDED] =
        {HR_HELP_MAYBE,
         "Only if addresses ran out. Either way, it names the cause when the call fails."},
    [HR_FAULT_ADDRESS_SPACE] =
        {HR_HELP_YES,
         "It takes back reserved and unused addresses inside the call that would fail."},
    [HR_FAULT_FRAGMENTATION] = {HR_HELP_MAYBE,
                                "It can start threads on smaller stacks. A large request fits only "
                                "if the Java heap's or WebView's reservation can be released."},
    [HR_FAULT_TASK_LIMIT] =
        {HR_HELP_NO,
         "It cannot lift a task limit, though `headroom threads PID` shows which family grows."},
    [HR_FAULT_MAP_COUNT] = {HR_HELP_NO, "A smaller stack takes as many mappings."},
    [HR_FAULT_FD_LIMIT] = {HR_HELP_NO, "It frees addresses, not descriptors."},
    [HR_FAULT_COMMIT_LIMIT] =
        {HR_HELP_MAYBE,
         "If stacks are what is committed, `headroom run --stack-size` makes them smaller."},
    [HR_FAULT_SECCOMP] = {HR_HELP_NO, "The filter forbids the call, whatever its size."},
    [HR_FAULT_JAVA_HEAP] =
        {HR_HELP_NO, "It frees addresses, not Java objects, and a clamped heap fills sooner."},
    [HR_FAULT_STACK_OVERFLOW] = {HR_HELP_NO, "It never makes a stack larger than was asked for."},
    [HR_FAULT_DEADLOCK] =
        {HR_HELP_NO,
         "It cannot break a cycle, though `headroom threads PID` finds one in a live process."},
    [HR_FAULT_CROSSED_DEX] = {HR_HELP_YES,
                              "`headroom dexcheck` finds duplicate classes before release."},
};

// `floor` ends the label, unless it is 0.
static void add_gain(hr_finding *finding, const char *rung, const char *label, uint64_t floor,
                     uint64_t used, uint64_t kept) {
  if (used <= kept) return;
  hr_gain *gain = HR_APPEND(finding->gains);
  *gain = (hr_gain){.rung = rung, .bytes = used - kept};
  snprintf(gain->label, sizeof gain->label, "%s%s", label, floor ? hr_text_size(floor).text : "");
}

// These remember their stacks' bounds, so Headroom leaves those stacks alone.
static bool keeps_its_stacks(hr_runtime_kind runtime) {
  return runtime == HR_RUNTIME_HOTSPOT || runtime == HR_RUNTIME_GO || runtime == HR_RUNTIME_NODE;
}

static void estimate_gains(hr_finding *finding) {
  const hr_address_space *space = &finding->process->map->space;
  const hr_clue *threads = hr_process_clue(finding->process, HR_CLUE_THREADS);
  uint64_t live = space->thread_stacks, stack_bytes = space->thread_stack_bytes;
  if (threads && threads->value > 0 &&
      threads->value < live - live / 8) { // the count of stacks is rough
    uint64_t dead_bytes = stack_bytes / live * (live - threads->value);
    add_gain(finding, "unused", "unmap the stacks of dead threads", 0, dead_bytes, 0);
    stack_bytes -= dead_bytes;
    live = threads->value;
  }
  if (!keeps_its_stacks(finding->runtime)) {
    uint64_t floor = finding->runtime == HR_RUNTIME_PYTHON ? HR_PYTHON_FLOOR : HR_DEFAULT_MIN_STACK;
    add_gain(finding, "trim", "trim waiting threads' stacks to ", floor, stack_bytes, live * floor);
  }
  add_gain(finding, "heap", "clamp the Java heap to ", HR_DEFAULT_HEAP_FLOOR,
           space->java_main_space, 2 * HR_DEFAULT_HEAP_FLOOR); // ART reserves it twice
  if (!space->webview_loaded) {
    add_gain(finding, "webview", "release WebView's reservation", 0, space->webview_reserved, 0);
  }
  add_gain(finding, "arenas", "keep malloc to two arenas", 0, space->used[HR_USE_ARENAS],
           arena_size);
}

static void judge_help(hr_finding *finding, unsigned situation) {
  const hr_map *map = finding->process->map;
  const char *reason = helps[finding->cause].reason;
  uint64_t gain = 0;
  for (size_t i = 0; i < finding->gains.count; i++) gain += finding->gains.items[i].bytes;
  finding->help = helps[finding->cause].help;
  if (situation & ON(LOADED_TWICE)) {
    finding->help = HR_HELP_NO;
    reason = "`headroom dexcheck` compares different files, and cannot see one loaded twice.";
  } else if (finding->shrunk) {
    reason = "It had made this smaller to save addresses, so it may be the cause.";
  } else if (finding->cause == HR_FAULT_UNDECIDED &&
             !(finding->candidates & HR_ONLY(HR_FAULT_ADDRESS_SPACE))) {
    reason = "Addresses did not simply run out, but it names the cause when a thread is refused.";
  } else if (finding->cause != HR_FAULT_ADDRESS_SPACE) {
    // The table's answer stands.
  } else if (finding->survived) {
    reason = "It did: the call went on.";
  } else if (finding->process->governed) {
    finding->help = HR_HELP_MAYBE;
    reason =
        "It was loaded, and did all that it could. --stack-size starts threads smaller, and a "
        "lower --min-stack or a --rule lets it trim more; --observe and --no-elastic keep it from "
        "trimming any.";
  } else if (keeps_its_stacks(finding->runtime)) {
    finding->help = HR_HELP_MAYBE;
    reason =
        "It limits malloc's arenas, but leaves this runtime's stacks alone, since the runtime "
        "remembers their bounds.";
  } else if (map && !map->space.cut_off && !map->is_summary) {
    if (gain >= worthwhile_gain && gain >= finding->request) {
      finding->help_reason =
          hr_text_format("It could take back up to %s here.", hr_text_size(gain).text);
      return;
    }
    finding->help = HR_HELP_NO;
    reason = "Too little of this address space is stacks or reservations that it can take back.";
  } else if (!(situation & ON(THREADS)) && !finding->on_android) {
    finding->help = HR_HELP_MAYBE;
    reason = "If stacks or malloc arenas hold the addresses. A map of the process would tell.";
  }
  finding->help_reason = hr_text_format("%s", reason);
}

static char *deciding_command(const hr_finding *finding) {
  if (finding->on_android) {
    return hr_text_format(
        "adb shell 'run-as PACKAGE sh -c \"cd /proc/$(pidof PACKAGE); cat status limits maps\"' > "
        "proc.txt");
  }
  if (hr_process_clue(finding->process, HR_CLUE_SIZE_LIMIT) && finding->process->map) {
    return hr_text_format("headroom doctor --json PID > proc.txt");
  }
  return hr_text_format(
      "cat /proc/PID/status /proc/PID/limits /proc/PID/maps /proc/meminfo > proc.txt");
}

static unsigned situation_of(const hr_finding *finding) {
  const hr_process *process = finding->process;
  unsigned situation =
      ON(finding->on_android ? ANDROID : LINUX) | ON(FIRST_RUNTIME + finding->runtime);
  situation |= ON(finding->shrunk ? SHRUNK : AS_ASKED);
  if (!finding->on_android) situation |= ON(finding->at_ceiling ? AT_CEILING : UNDER_LIMIT);
  bool many = process->map ? process->map->space.used[HR_USE_STACKS] > process->map->space.total / 8
                           : finding->first && finding->first->message->of_thread;
  if (many) situation |= ON(THREADS);
  if (finding->cause == HR_FAULT_CROSSED_DEX && finding->first) {
    situation |= ON(hr_sighting_is_one_dex_twice(finding->first) ? LOADED_TWICE : DUPLICATE_CLASS);
  }
  return situation;
}

// A location may name a member of its APK, as in "base.apk!classes2.dex".
static char *dexcheck_advice(char *const *parts) {
  const char *host = parts[HR_DEX_CALLEE_FILE] ? parts[HR_DEX_CALLER_FILE] : "HOST";
  const char *plugin = parts[HR_DEX_CALLEE_FILE] ? parts[HR_DEX_CALLEE_FILE] : "PLUGIN";
  return hr_text_format("List every class that can do this: headroom dexcheck %.*s %.*s",
                        (int)strcspn(host, "!"), host, (int)strcspn(plugin, "!"), plugin);
}

void hr_finding_advise(hr_finding *finding) {
  const hr_map *map = finding->process ? finding->process->map : NULL;
  if (map && !map->is_summary) estimate_gains(finding);
  if (finding->process == NULL || finding->cause == HR_FAULT_NONE) return;
  unsigned situation = situation_of(finding);
  if (finding->first && (situation & ON(DUPLICATE_CLASS)))
    *HR_APPEND(finding->advice) = dexcheck_advice(finding->first->parts);
  for (size_t i = 0; i < sizeof advice / sizeof *advice; i++) {
    if (advice[i].cause != finding->cause || (advice[i].needs & ~situation) != 0) continue;
    *HR_APPEND(finding->advice) = hr_text_format("%s", advice[i].text);
  }
  if (!finding->certain) {
    finding->command = deciding_command(finding);
    *HR_APPEND(finding->advice) = hr_text_format(
        "To %s, run this as the process nears its failure, and give proc.txt to `headroom explain` "
        "with the log of that run: %s",
        finding->cause == HR_FAULT_UNDECIDED ? "decide" : "be sure", finding->command);
  }
  if (finding->cause == HR_FAULT_UNDECIDED && !finding->on_android) {
    *HR_APPEND(finding->advice) = hr_text_format(
        "Or start it with `headroom run --observe -- COMMAND`, which names the cause as the call "
        "fails.");
  }
  judge_help(finding, situation);
}

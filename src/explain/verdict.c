// Words a finding's verdict as one sentence.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "explain/finding.h"

enum { MOST_NAMED_IN_A_CYCLE = 3 };

static void write_subject(FILE *out, const hr_process *process) {
  fputs(process->name ? process->name : process->is_kernel ? "A process" : "The process", out);
  if (process->pid != 0) fprintf(out, " (pid %" PRIu32 ")", process->pid);
}

static void write_candidates(FILE *out, hr_faults causes) {
  for (hr_fault cause = 0; cause < HR_FAULT_COUNT; cause++) {
    if (!(causes & HR_ONLY(cause))) continue;
    causes &= ~HR_ONLY(cause);
    const char *separator = hr_fault_sole(causes) == HR_FAULT_UNDECIDED ? ", " : " or ";
    fprintf(out, "%s%s", hr_fault_key(cause), causes == 0 ? "" : separator);
  }
}

static void write_cycle(FILE *out, const hr_thread_dump *dump) {
  size_t members = 0, behind = 0;
  for (size_t i = 0; i < dump->threads.count; i++) {
    members += hr_thread_dump_role(dump, i) == HR_ROLE_IN_CYCLE;
    behind += hr_thread_dump_role(dump, i) == HR_ROLE_STUCK_BEHIND;
  }
  if (members == 0) return;
  fputs(": ", out);
  if (dump->cycles > 1 || members > MOST_NAMED_IN_A_CYCLE) {
    fprintf(out, "%zu threads wait for each other in %zu %s", members, dump->cycles,
            dump->cycles > 1 ? "cycles" : "cycle");
  } else {
    for (size_t i = 0, left = members; left > 0; i++) {
      if (hr_thread_dump_role(dump, i) != HR_ROLE_IN_CYCLE) continue;
      left--;
      fprintf(out, "\"%s\"%s", dump->threads.items[i].name, left > 1 ? ", " : left ? " and " : "");
    }
    fputs(members > 1 ? " wait for each other" : " waits for a lock that it holds itself", out);
  }
  if (behind > 0) fprintf(out, ", and %zu more %s stuck behind", behind, behind > 1 ? "are" : "is");
}

// ART writes a method as "int lib.Price.share(int)".
static hr_text class_of(const char *method) {
  const char *blank = strchr(method, ' '), *start = blank ? blank + 1 : method;
  const char *dot = memrchr(start, '.', strcspn(start, "("));
  return dot ? (hr_text){start, (size_t)(dot - start)} : hr_text_of(method);
}

static void write_dex_files(FILE *out, const hr_sighting *sighting) {
  char *const *parts = sighting->parts;
  hr_text class = class_of(parts[HR_DEX_CALLEE]);
  if (hr_sighting_is_one_dex_twice(sighting)) {
    fprintf(out, ": one file, %s, was loaded twice, and %.*s now comes from the second copy",
            parts[HR_DEX_CALLER_FILE], (int)class.length, class.at);
  } else {
    fprintf(out, ": %.*s is a duplicate class, defined in both %s and %s", (int)class.length,
            class.at, parts[HR_DEX_CALLER_FILE], parts[HR_DEX_CALLEE_FILE]);
  }
}

static void write_largest_use(FILE *out, const hr_address_space *space) {
  hr_use largest = HR_USE_STACKS;
  for (hr_use use = 0; use < HR_USE_KINDS; use++) {
    if (space->used[use] > space->used[largest]) largest = use;
  }
  if (largest == HR_USE_OTHER) return;
  fprintf(out, ": %s of its %s went to %s%s", hr_text_size(space->used[largest]).text,
          hr_text_size(space->total).text,
          largest == HR_USE_JAVA_HEAP || largest == HR_USE_NATIVE_HEAP ? "the " : "",
          hr_use_label(largest));
}

static void write_detail(FILE *out, const hr_finding *finding) {
  const hr_map *map = finding->process->map;
  const hr_address_space *space = map && !map->space.cut_off ? &map->space : NULL;
  if (finding->survived) {
    fputs(", and Headroom made room", out);
  } else if (finding->cause == HR_FAULT_DEADLOCK) {
    write_cycle(out, &finding->process->dump);
  } else if (finding->cause == HR_FAULT_CROSSED_DEX && finding->first->parts[HR_DEX_CALLEE_FILE]) {
    write_dex_files(out, finding->first);
  } else if (finding->cause == HR_FAULT_ADDRESS_SPACE) {
    fputs(", not of RAM", out);
    if (space) write_largest_use(out, space);
  } else if (finding->cause == HR_FAULT_FRAGMENTATION && space) {
    fprintf(out, ": %s are free, in pieces of %s at most", hr_text_size(space->free).text,
            hr_text_size(space->largest_free[0].size).text);
  } else if (finding->cause == HR_FAULT_TASK_LIMIT) {
    fputs(", so smaller stacks cannot help", out);
  } else if (finding->cause == HR_FAULT_STACK_OVERFLOW && finding->request > 0) {
    fprintf(out, " of %s", hr_text_size(finding->request).text);
  }
  if (finding->shrunk) fputs(", which Headroom had made smaller", out);
}

void hr_finding_word(hr_finding *finding) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = hr_required(open_memstream(&text, &length));
  if (finding->cause == HR_FAULT_NONE) {
    fputs("The input shows no exhaustion, stack overflow, deadlock or crossed dex file", out);
    if (finding->partial) fputs(", as far as it goes", out);
  } else if (finding->cause == HR_FAULT_UNDECIDED) {
    write_subject(out, finding->process);
    fputs(" was refused a resource, but the evidence does not decide which: the cause is ", out);
    write_candidates(out, finding->candidates);
  } else {
    write_subject(out, finding->process);
    fprintf(out, " %s%s", finding->certain ? "" : "most likely ", hr_fault_phrase(finding->cause));
    write_detail(out, finding);
  }
  fputc('.', out);
  fclose(out);
  finding->verdict = hr_required(text);
}

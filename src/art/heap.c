#include "art/heap.h"

#include <dlfcn.h>

#include "art/heap_regions.h"
#include "art/java.h"
#include "art/jni_table.h"
#include "art/worker.h"
#include "governor/large.h"
#include "governor/options.h"

// A clamp that frees nothing may have met a region that was taken in that instant.
enum { MOST_FRUITLESS_CLAMPS = 3 };
// The target footprint is one of these words, which follow the growth limit.
enum { FOOTPRINT_WORDS = 2 };
// For ART's log: a background collection, by the first collector in its list.
enum { GC_CAUSE = 2, GC_COLLECTOR = 1 };

static const char frees_nothing[] = "this ART's clamp frees nothing";

const volatile uintptr_t *_Atomic hr_heap_allocated;

static hr_object art, mapper; // the second has art::MemMap: libartbase, from ART 10
static hr_heap_layout heap;
static hr_regions regions;
static size_t copies; // the space is this many times the limit: 2 with regions, else 1
static size_t ranges; // 2 for the compacting collector, which has a second space; else 1
static unsigned fruitless;
static bool clamp_works;

// art::gc::ScopedGCCriticalSection, which waits for a collection to end and lets none begin.
typedef struct {
  void *words[8];
} gc_section;
typedef void section_constructor(gc_section *section, void *thread, int cause, int collector);
typedef void section_destructor(gc_section *section);
static section_constructor *enter_section;
static section_destructor *leave_section;
static hr_mutex_calls mutex;

__attribute__((weak)) uintptr_t hr_heap_lookup(const char *name) {
  void *library = dlopen(art.path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL) return 0;
  void *function = dlsym(library, name);
  dlclose(library);
  return (uintptr_t)function;
}

void hr_heap_expect(uintptr_t caller, size_t bytes) {
  const volatile uintptr_t *allocated = hr_heap_allocated;
  if (allocated != NULL && caller >= mapper.start && caller < mapper.end) {
    hr_heap_note_peak(*allocated + bytes);
  }
}

static size_t space_size(void) { return heap.map[HR_MAP_BASE_SIZE]; }

static size_t round_up(size_t size) { return (size + HR_MB - 1) & ~(HR_MB - 1); }

static void publish(void) {
  hr_heap_sample();
  hr_heap.limit = heap.limits[HR_GROWTH_LIMIT];
  hr_heap.ranges = ranges;
  hr_heap.reserved = ranges * space_size();
}

// Everything is read afresh, since the framework or another library may have clamped too.
static hr_spare measure(void) {
  publish();
  size_t size = space_size(), limit = hr_heap.limit & ~(HR_MB - 1), floor = hr_heap_floor();
  hr_spare spare = {heap.space[HR_BEGIN] + size, 0, frees_nothing};
  if (!clamp_works && fruitless >= MOST_FRUITLESS_CLAMPS) return spare;
  spare.bound = "another library has changed it";
  if (heap.space[HR_LIMIT] != spare.end) return spare;

  size_t least = copies * (floor < limit ? round_up(floor) : limit);
  spare.bound = floor > hr_options.heap_floor
                    ? "its limit may not go below twice its peak use, in any run"
                    : "its limit may not go below the floor (see --heap-floor)";
  if (least >= size) return spare;
  size_t in_use = copies == 2 ? hr_regions_least_size(&heap, &regions)
                              : heap.space[HR_END] - heap.space[HR_BEGIN];
  if (in_use > least) {
    least = copies * round_up(in_use / copies);
    spare.bound = "the rest is in use, or needed by the collector";
  }
  // ART clamps to the limit, so a limit that is far below the space's size leaves no choice.
  if (least < size && least <= copies * limit) spare.bytes = size - least;
  return spare;
}

// ART lets the heap grow to its target footprint without a look at the limit, and newer versions
// set that to the whole limit while an app starts. The next collection sets it afresh.
static void lower_footprint(void *env, size_t limit) {
  size_t footprint = hr_heap_total_memory(env, &heap);
  for (size_t i = 1; footprint > limit && i <= FOOTPRINT_WORDS; i++) {
    uintptr_t expected = footprint;
    __atomic_compare_exchange_n(&heap.limits[HR_GROWTH_LIMIT + i], &expected, limit, false,
                                __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  }
}

static const char *clamp(void *env, size_t bytes) {
  hr_spare spare = measure();
  if (spare.bytes == 0 || spare.bytes < bytes) return spare.bound;
  size_t before = space_size(), capacity = heap.limits[HR_CAPACITY], old_limit = hr_heap.limit;
  size_t limit = (before - bytes) / copies; // above the space's size, ART would abort
  limit = (limit < old_limit ? limit : old_limit) & ~(HR_MB - 1);

  heap.limits[HR_GROWTH_LIMIT] = limit;
  heap.clamp(env, NULL);
  clamp_works |= space_size() < before;
  if (copies == 2 && !clamp_works && hr_options.heap_android8 && mutex.lock && mutex.unlock) {
    hr_regions_cut(&heap, &regions, copies * limit, &mutex);
  }
  size_t freed = before - space_size();
  if (freed == 0) {
    heap.limits[HR_CAPACITY] = capacity;
    heap.limits[HR_GROWTH_LIMIT] = old_limit;
    fruitless++;
    return clamp_works ? "the rest came into use just then" : frees_nothing;
  }
  fruitless = 0;
  lower_footprint(env, limit);
  if (hr_heap.first_limit == 0) hr_heap.first_limit = old_limit;
  publish();
  hr_large_note(HR_LARGE_HEAP, ranges * freed);
  return NULL;
}

// The copying collector can be clamped in the midst of a collection. The compacting one keeps the
// space's bounds for the length of one, and would take what is mapped there for its own.
static const char *clamp_job(void *env, size_t bytes) {
  if (copies == 2) return clamp(env, bytes);
  if (enter_section == NULL || leave_section == NULL) return "its collector cannot be held back";
  gc_section section;
  enter_section(&section, mutex.thread, GC_CAUSE, GC_COLLECTOR);
  const char *problem = clamp(env, bytes);
  leave_section(&section);
  return problem;
}

static const char *examine(void *env, size_t unused) {
  (void)unused;
  uintptr_t in_art = (uintptr_t)HR_JNI(hr_java_vm(), GET_ENV, void);
  hr_object_at(in_art, &art); // if that fails, no clamp is found
  const char *problem = hr_heap_layout_find(env, &art, &heap);
  if (problem != NULL) return problem;
  copies = heap.space[HR_END] == heap.space[HR_LIMIT] ? 2 : 1;
  ranges = 2 / copies;
  if (copies == 2 && !hr_regions_find(&heap, &regions)) return HR_HEAP_UNVERIFIED;

  enter_section = (section_constructor *)hr_heap_lookup(
      "_ZN3art2gc23ScopedGCCriticalSectionC1EPNS_6ThreadENS0_7GcCauseENS0_13CollectorTypeE");
  leave_section = (section_destructor *)hr_heap_lookup("_ZN3art2gc23ScopedGCCriticalSectionD1Ev");
  mutex = (hr_mutex_calls){
      (hr_mutex_call *)hr_heap_lookup("_ZN3art5Mutex13ExclusiveLockEPNS_6ThreadE"),
      (hr_mutex_call *)hr_heap_lookup("_ZN3art5Mutex15ExclusiveUnlockEPNS_6ThreadE"),
      (void *)hr_java_thread_of((uintptr_t)env),
  };
  if (mutex.thread == NULL) return HR_HEAP_UNVERIFIED;
  hr_object_at(hr_heap_lookup("_ZN3art6MemMap7SetSizeEj"), &mapper);
  hr_heap_allocated = heap.allocated;
  size_t spare = measure().bytes, wanted = hr_heap_bytes_above(hr_options.heap_limit);
  if (hr_options.heap_limit != 0 && !hr_options.observe && spare != 0 && wanted != 0) {
    clamp_job(env, wanted < spare ? wanted : spare);
  }
  return NULL;
}

static hr_spare spare(void) {
  const char *problem = hr_worker_await();
  return problem == NULL ? measure() : (hr_spare){.bound = problem};
}

static const char *give(size_t bytes) { return hr_worker_run(clamp_job, bytes); }

static void offer(bool open) {
  static const hr_large_rung rung = {spare, give};
  hr_large_register(HR_LARGE_HEAP, open ? &rung : NULL);
  if (!open) hr_heap_allocated = NULL;
}

void hr_heap_start(void) {
  // A 64-bit heap has a large-object space too, which aborts if a clamp is undone and tried again.
  if (sizeof(long) == 4 && hr_options.heap) hr_worker_start(examine, offer);
}

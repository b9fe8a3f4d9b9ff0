// Snapshots under the sanitizers: of this process in any amount of memory, and of a made-up /proc
// for the limits that only the machine's owner could set.
#include <ftw.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

#include "inspect/report.h"
#include "inspect/subject.h"
#include "support/unit.h"

enum { PATH_SIZE = 256, PLENTY = 1 << 20, OWN_THREADS = 150 };

static void write_out(const char *text, size_t length, void *stream) {
  fwrite(text, 1, length, stream);
}

// The memory is exactly `size` bytes, so that ASan sees a step outside it.
static json_t *report_of(hr_snapshot_request request) {
  char *text = NULL;
  size_t length;
  int error;
  request.memory = malloc(request.size);
  hr_snapshot *snapshot = hr_snapshot_take(&request, &error);
  json_t *report = NULL;
  if (snapshot != NULL) {
    hr_json_writer json = {.write = write_out, .context = open_memstream(&text, &length)};
    const hr_limits *limits = hr_limits_read(snapshot);
    assert_non_null(limits);
    hr_report_begin(&json, snapshot, "request");
    hr_report_limits(&json, limits);
    hr_report_threads(&json, snapshot);
    hr_report_end(&json);
    fclose(json.context);
    report = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (report == NULL) fail_msg("not JSON: %s", text);
  }
  free(text);
  free(request.memory);
  return report;
}

static json_int_t number_in(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

static void *uniquely_named(void *index) {
  char name[] = {(char)('a' + (long)index % 26), (char)('a' + (long)index / 26), '\0'};
  set_name(name, 0);
  return park();
}

static void any_amount_of_memory_gives_a_report_that_adds_up(void **state) {
  (void)state;
  for (long i = 0; i < OWN_THREADS; i++) start(uniquely_named, i, 0);
  for (int round = 0; round < 30; round++) {
    size_t size = round ? HR_SNAPSHOT_LEAST_MEMORY + random_below(round * round * 100)
                        : hr_snapshot_memory(0);
    json_t *report = report_of((hr_snapshot_request){.size = size}), *family;
    size_t listed = json_array_size(json_object_get(report, "threads")), index, sum = 0;
    json_array_foreach(json_object_get(report, "families"), index, family) sum +=
        number_in(family, "count");
    assert_int_equal(number_in(report, "thread_count"), OWN_THREADS + 1);
    assert_int_equal(sum, listed);
    assert_int_equal(json_array_size(json_object_get(report, "notes")),
                     round && listed <= OWN_THREADS);
    json_decref(report);
  }
}

static char root[] = "/tmp/proc-XXXXXX";

// Each '@' in the text stands for the root.
static void put(const char *name, const char *text) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "%s/%s", root, name);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, S_IRWXU);
  }
  FILE *file = fopen(path, "w");
  for (; *text; text++) *text == '@' ? fputs(root, file) : fputc(*text, file);
  fclose(file);
}

#define STATUS "State:\tS\nTgid:\t4194305\nUid:\t7\t7\nVmSize:\t9000 kB\nCapEff:\t00\nThreads:\t1\n"

static const char *const files[][2] = {
    {"4194305/status", STATUS},
    {"4194305/task/4194305/status", STATUS},
    {"4194305/task/4194305/stat", "4194305 (app) S 1\n"},
    {"4194305/task/4194305/syscall", "202 0x1000 0x80 0x2 0x2000 0x0 0x0 0x7ffc00000800 0x1\n"},
    {"4194305/comm", "app\n"},
    {"4194305/maps",
     "7f0000000000-7f0000001000 r-xp 0 0:0 1 /lib/libc.so.6\n7ffc00000000-7ffc00021000 rw-p 0 0:0 "
     "0 [stack]\n"},
    {"4194305/limits",
     "Max stack size   1048576   unlimited   bytes\nMax processes   unlimited   unlimited\n"},
    {"4194305/cgroup", "0::/system.slice/app.service\n"},
    {"self/mountinfo",
     "1 0 0:1 / / rw - ext4 /dev/a rw\n2 1 0:2 / @/v2 rw shared:9 - cgroup2 none rw\n"
     "3 1 0:3 / @/cpu rw - cgroup cgroup rw,cpu\n4 1 0:4 /docker/ab @/v1 rw - cgroup cgroup "
     "rw,pids\n"},
    {"loadavg", "0.1 0.1 0.1 1/1001 77\n"},
    {"meminfo", "MemTotal: 1 kB\nCommitLimit:     2000000 kB\nCommitted_AS:    1897600 kB\n"},
    {"sys/kernel/threads-max", "90000\n"},
    {"sys/kernel/pid_max", "4194304\n"},
    {"sys/vm/max_map_count", "1048576\n"},
    {"sys/vm/overcommit_memory", "0\n"},
    {"v2/system.slice/app.service/pids.max", "max\n"},
    {"v2/system.slice/app.service/pids.current", "1\n"},
    {"v2/system.slice/pids.max", "max\n"},
    {"v2/system.slice/pids.current", "400\n"},
    {"v1/pids.max", "64\n"},
    {"v1/pids.current", "14\n"},
};
enum { FILES = sizeof files / sizeof *files, PID = 4194305 }; // above any real one

static void expect(const char *name, const char *binding, json_int_t threads_left) {
  json_t *report = report_of((hr_snapshot_request){.pid = PID, .proc = root, .size = PLENTY}),
         *limit;
  size_t index;
  assert_string_equal(json_string_value(json_object_get(report, "binding")), binding);
  assert_int_equal(number_in(report, "threads_left"), threads_left);
  json_array_foreach(json_object_get(report, "limits"), index, limit) {
    if (json_is_true(json_object_get(limit, "binds")))
      assert_string_equal(json_string_value(json_object_get(limit, "name")), name);
  }
  json_decref(report);
}

static void each_limit_binds_when_it_is_the_tightest(void **state) {
  (void)state;
  for (size_t i = 0; i < FILES; i++) put(files[i][0], files[i][1]);
  expect("threads-max", "task-limit", 89000);
  put("sys/kernel/pid_max", "32768\n");
  expect("pid_max", "task-limit", 32768 - 300 - 1000);
  put("v2/system.slice/app.service/pids.max", "501\n");
  expect("pids.max", "task-limit", 500);
  put("v2/system.slice/pids.max", "600\n");
  expect("pids.max", "task-limit", 200);
  put("sys/vm/overcommit_memory", "2\n");
  expect("CommitLimit", "commit-limit", 100);
  put("4194305/cgroup", "5:cpu:/x\n4:pids:/docker/ab\n0::/system.slice\n"); // inside a container
  expect("pids.max", "task-limit", 50);
  put("4194305/cgroup", "4:pids:/docker/abc\n"); // its neighbour, which is not mounted
  expect("CommitLimit", "commit-limit", 100);
}

static void damaged_files_give_a_report_or_an_error(void **state) {
  (void)state;
  for (int round = 0; round < 1500; round++) {
    const char *const *file = files[random_below(FILES)];
    char text[PATH_SIZE];
    size_t length = (size_t)snprintf(text, sizeof text, "%s", file[1]);
    for (size_t edits = 1 + random_below(3); edits > 0; edits--)
      text[random_below(length)] = "09 \n:/()x-"[random_below(11)];
    put(file[0], text);
    json_decref(report_of(
        (hr_snapshot_request){.pid = PID, .proc = root, .size = HR_SNAPSHOT_LEAST_MEMORY}));
    put(file[0], file[1]);
  }
}

static void a_file_longer_than_the_memory_is_cut(void **state) {
  (void)state;
  static char environment[2 * HR_SNAPSHOT_LEAST_MEMORY];
  put("4194305/environ", memset(environment, 'x', sizeof environment - 1));
  json_t *report =
      report_of((hr_snapshot_request){.pid = PID, .proc = root, .size = HR_SNAPSHOT_LEAST_MEMORY});
  assert_int_equal(number_in(report, "thread_count"), 1);
  json_decref(report);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_limit_binds_when_it_is_the_tightest),
      cmocka_unit_test(damaged_files_give_a_report_or_an_error),
      cmocka_unit_test(a_file_longer_than_the_memory_is_cut),
      cmocka_unit_test(any_amount_of_memory_gives_a_report_that_adds_up),
  };
  if (mkdtemp(root) == NULL) return 1;
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || failures;
}

// Cases for the WebView rung, on bionic. Those that begin with "load" need Android's own linker.
#include <sys/wait.h>

#include "android/programs/check.h"

#define RESERVATION (130 * MB)
enum { PATTERN = 0x5a };

void *webview_reserve(size_t size);
void *webview_load(const char *library, int relro_file, int writing);

static char *reservation;
static int relro_file;

// As the zygote does.
static void reserve_for_webview(void) {
  reservation = webview_reserve(RESERVATION);
  CHECK(reservation != MAP_FAILED);
}

// As the process that writes the shared file does, too.
static void prepare_to_load(void) {
  char path[] = "/tmp/headroom-relro-XXXXXX";
  int status = 0;
  reserve_for_webview();
  relro_file = mkstemp(path);
  CHECK(relro_file >= 0 && unlink(path) == 0);
  pid_t child = fork();
  if (child == 0) _exit(webview_load("libbrowser.so", relro_file, true) == NULL);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static headroom_sizes sizes(void) {
  headroom_sizes now;
  headroom_get_sizes(&now, sizeof now);
  return now;
}

// Returns whether it lies in the reservation.
static bool load_and_use(void) {
  void *browser = webview_load("libbrowser.so", relro_file, false);
  if (browser == NULL) puts(dlerror());
  CHECK(browser != NULL);
  size_t (*work)(size_t) = (size_t(*)(size_t))symbol(browser, "browser_work");
  CHECK(work(1) == 4 && work(2) == 8);
  return (uintptr_t)work - (uintptr_t)reservation < RESERVATION;
}

static void move_in(void) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  CHECK(mmap(reservation, MB, PROT_READ | PROT_WRITE, flags, -1, 0) == reservation);
  memset(reservation, PATTERN, MB);
}

static bool has_survived(void) {
  return reservation[0] == PATTERN && memcmp(reservation, reservation + 1, MB - 1) == 0;
}

static void load_after_a_release(void) {
  prepare_to_load();
  CHECK(headroom_install() == NULL && sizes().webview_spare == RESERVATION);
  CHECK(headroom_release_webview() == NULL && sizes().webview_spare == 0);
  move_in();
  load_and_use();
  CHECK(has_survived());
}

static void load_after_a_release_and_removal(void) {
  prepare_to_load();
  CHECK(headroom_install() == NULL && headroom_release_webview() == NULL);
  headroom_uninstall();
  move_in();
  load_and_use();
  CHECK(has_survived());
}

// This is the danger, and shows that the two above would notice it.
static void load_after_a_bare_unmap_destroys(void) {
  prepare_to_load();
  CHECK(munmap(reservation, RESERVATION) == 0);
  move_in();
  CHECK(load_and_use() && !has_survived());
}

static void load_in_calm_keeps_the_reservation(void) {
  prepare_to_load();
  CHECK(headroom_install() == NULL && sizes().webview_spare == RESERVATION && load_and_use());
  CHECK(strcmp(headroom_release_webview(), "WebView has loaded") == 0 && load_and_use());
}

static void load_before_installing_keeps_it_too(void) {
  prepare_to_load();
  CHECK(load_and_use() && headroom_install() == NULL);
  CHECK(strstr(headroom_release_webview(), "WebView has loaded") && load_and_use());
}

static void leaves_what_took_its_place(void) {
  reserve_for_webview();
  CHECK(headroom_install() == NULL && sizes().webview_spare == RESERVATION);
  CHECK(munmap(reservation, RESERVATION) == 0); // as another library might
  move_in();
  CHECK(headroom_release_webview() != NULL && has_survived());
}

#if __SIZEOF_LONG__ == 4
static void install_in_a_full_space(void) {
  reserve_for_webview();
  char *beside = mmap(reservation - MB, MB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(beside != MAP_FAILED && headroom_install() == NULL);
  CHECK(headroom_why_not("malloc_rescue") == NULL && headroom_why_not("webview") == NULL);
  CHECK(headroom_set("webview", "off") == 0);
  leave_room(2 * MB);
}

static size_t count_blocks(size_t size) {
  size_t count = 0;
  for (void *volatile block; (block = malloc(size)) != NULL; count++) memset(block, 1, KB);
  return count;
}

static void rescues_a_failing_malloc(void) {
  install_in_a_full_space();
  CHECK(count_blocks(16 * MB) == 0);
  CHECK(headroom_set("webview", "on") == 0);
  size_t count = count_blocks(16 * MB);
  printf("rescued_mb=%zu\n", 16 * count);
  CHECK(count >= 6 && sizes().webview_spare == 0);
}

static void gives_nothing_to_a_hopeless_malloc(void) {
  install_in_a_full_space();
  CHECK(headroom_set("webview", "on") == 0);
  CHECK(count_blocks(2 * RESERVATION) == 0 && sizes().webview_spare == RESERVATION);
}

static void says_when_the_allocator_is_not_heard(void) {
  CHECK(headroom_use_own_hooks() != NULL && headroom_install() == NULL); // and none is placed
  CHECK(strstr(headroom_why_not("malloc_rescue"), "do not reach") && headroom_why_not("webview"));
}
#endif

int main(int argc, char **argv) {
  static const struct test_case cases[] = {
    CASE(load_after_a_release),
    CASE(load_after_a_release_and_removal),
    CASE(load_after_a_bare_unmap_destroys),
    CASE(load_in_calm_keeps_the_reservation),
    CASE(load_before_installing_keeps_it_too),
    CASE(leaves_what_took_its_place),
#if __SIZEOF_LONG__ == 4
    CASE(rescues_a_failing_malloc),
    CASE(gives_nothing_to_a_hopeless_malloc),
    CASE(says_when_the_allocator_is_not_heard),
#endif
  };
  return run_case(cases, COUNT(cases), argc, argv);
}

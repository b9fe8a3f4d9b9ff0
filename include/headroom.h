// Headroom's C API. Every function may be called from any thread, but not from a signal handler.
//
// Link with -lheadroom. Under `headroom run` these calls reach the governor that it loaded.
#ifndef HEADROOM_H
#define HEADROOM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// The library's version, as in "0.1.0".
const char *headroom_version(void);

// Sets an option, named as its flag is without the dashes, to a value in the flag's form:
//
//   headroom_set("min-stack", "256K");
//   headroom_set("elastic", "off");
//   headroom_set("rule", "render-*=keep");   // adds to the rules
//
// Sizes and rules hold for threads that are created or named from then on. Returns 0; ENOENT if
// there is no such option; or EINVAL, with nothing changed, if the value is none of its forms.
int headroom_set(const char *name, const char *value);

typedef struct {
  uint64_t active;          // 1 if calls are being governed
  uint64_t pressure;        // 1 from the first rescue until addresses are plentiful again
  uint64_t threads;         // alive, and created while calls were being governed
  uint64_t shrunk_threads;  // those of them with less stack than they would have in calm
  uint64_t families;        // with a live thread
  uint64_t reclaimed_bytes; // what the shrunk threads lack
  uint64_t free_bytes;      // unmapped addresses within the limit; 0 if /proc cannot be read
  uint64_t trims;           // of live stacks, since the start
  uint64_t refusals;        // calls that failed in the end, since the start
} headroom_stats;

// Fills in `stats`. Pass sizeof *stats as `size`, so that later versions can add fields.
void headroom_get_stats(headroom_stats *stats, size_t size);

// The report of docs/report.md: threads by family, their creators, deadlocks, leaks, limits and
// what Headroom has done, as one JSON object in ASCII. It stops no thread, and takes a few
// milliseconds for each hundred of them. The caller frees it. NULL, with errno set, if there is no
// memory for it or /proc cannot be read.
char *headroom_report(void);

// Writes the same to a descriptor. It never calls malloc, and with no addresses left it lists fewer
// threads. Returns 0, or an errno.
int headroom_write_report(int fd);

typedef enum {
  HEADROOM_STORM, // a family has gained 100 threads within 20 seconds
  HEADROOM_LEAK,  // it only grows, or it creates threads while many that exited lie unjoined
} headroom_alert_kind;

typedef struct {
  headroom_alert_kind kind;
  const char *family; // valid during the call
  uint64_t threads, unjoined;
} headroom_alert;

typedef void (*headroom_listener)(const headroom_alert *alert, void *context);

// Sets the one listener, or removes it if that is NULL; a call to the old one that has begun may
// still finish. It is called on a thread of Headroom's, at most once a minute for each family and
// kind, and may call headroom_report(). That thread lives until the listener is removed, so do that
// before ending main() with pthread_exit. A child of fork must set it again. Returns 0, or the
// error of starting that thread.
int headroom_listen(headroom_listener listener, void *context);

typedef struct {
  uint64_t address_space; // what the process may map: 3 or 4 GiB if it is 32-bit, or RLIMIT_AS
  uint64_t mapped;        // 0 if /proc cannot be read
  uint64_t heap_limit;    // Runtime.maxMemory(). The heap's figures are 0 without the heap rung
  uint64_t heap_reserved; // the addresses that the Java heap holds: twice its limit, or more
  uint64_t heap_peak;     // the most that was seen allocated in it
  uint64_t heap_spare;    // the range that it could give up just now
  uint64_t webview_spare; // WebView's reservation, if it could be released
} headroom_sizes;

// Fills in `sizes`, in bytes. Pass sizeof *sizes as `size`.
void headroom_get_sizes(headroom_sizes *sizes, size_t size);

// These three release addresses now and for good. Each returns NULL if it did all that was asked;
// or, having done what it could, a phrase that says why not, which stays valid. The heap's floor
// holds for them too.
//
// Lowers the Java heap's limit to `limit` bytes, which frees twice the difference.
const char *headroom_shrink_heap(size_t limit);
// Shrinks the heap in steps until at most `percent` of the address space is in use.
const char *headroom_shrink_to_share(unsigned percent);
// Releases WebView's reservation. WebView can still load, if it then finds room by itself.
const char *headroom_release_webview(void);

// Puts the governor into this process by patching its libraries, and those that load later. Threads
// that are already running are not governed. Returns NULL; or, with the process left as it was, a
// phrase that says why not, which stays valid. It may be called again at any time. Set options
// first: at the first call, any in the environment override them. If another thread is installing,
// it waits for that, for two seconds at most.
const char *headroom_install(void);

// Stops governing new threads and calls, and undoes the patches. Governed threads run on safely:
// the few patches that they need stay, until this is called after they have gone. Do not call it
// from a library's constructor or destructor: it waits for a thread that may need the loader's
// lock.
void headroom_uninstall(void);

// NULL if headroom_install() has made a feature active; otherwise a phrase that says why not. The
// features are "monitoring", "elastic_stacks", "fixed_stacks", "malloc_rescue", "heap" and
// "webview".
const char *headroom_why_not(const char *feature);

typedef struct {
  const char *name; // of a function of libc
  // Takes the function to go on to, the caller's return address, and then the call's own arguments.
  void (*wrapper)(void);
  const char *library; // the one library whose calls are wanted; NULL for all
} headroom_hook;

// For an app that places hooks with a library of its own choice, such as bytehook: from now on
// headroom_install() patches nothing. Route every listed call to its wrapper, then install. The
// list ends with a row that has no name. Returns NULL if Headroom has been installed before.
const headroom_hook *headroom_use_own_hooks(void);

// The remote switch. Off, Headroom only observes, and gives back what it can at once. The choice is
// kept in the profile, so it holds in later runs too. Turning it on does not undo a back-off after
// repeated crashes, so an app may pass on its server's setting at every start.
void headroom_set_enabled(int enabled);

// Measures the live threads and writes the profile now, as a normal exit does. Returns 0, or the
// error number of the failure.
int headroom_save_profile(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

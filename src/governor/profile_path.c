#include "governor/profile_path.h"

#if !defined(__ANDROID__)
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "governor/options.h"
#include "os/sys.h"

#define FNV_BASIS 2166136261U
#define FNV_PRIME 16777619U

static uint32_t hash_more(uint32_t hash, const char *text) {
  for (; *text != '\0'; text++) hash = (hash ^ (unsigned char)*text) * FNV_PRIME;
  return hash;
}

static bool is_among(const char *word, size_t length, const char *list) {
  for (size_t each; *list != '\0'; list += each + (list[each] == ' ')) {
    each = strcspn(list, " ");
    if (each == length && memcmp(list, word, length) == 0) return true;
  }
  return false;
}

static bool is_interpreter(const char *name) {
  return is_among(name, strcspn(name, "0123456789.-"),
                  "python pypy perl ruby node nodejs php lua luajit java dalvikvm dotnet mono");
}

// Adds the script, module, jar or class that an interpreter was given. Code on the command line
// adds nothing, or each one-liner would leave a file. `scratch` holds PATH_MAX bytes.
static uint32_t hash_script(uint32_t hash, char *scratch) {
  char words[PATH_MAX];
  long length = hr_sys_read_file("/proc/self/cmdline", words, sizeof words);
  bool is_value = true; // the interpreter's own name comes first
  for (const char *word = words; word < words + length; word += strlen(word) + 1) {
    size_t size = strlen(word);
    if (!is_value && word[0] != '-')
      return hash_more(hash, realpath(word, scratch) ? scratch : word);
    if (!is_value && is_among(word, size, "- -c -e -p --eval --print")) break;
    is_value = !is_value && is_among(word, size,
                                     "-W -X -r --require -cp -classpath --class-path "
                                     "--module-path --add-modules --add-opens --add-exports");
  }
  return hash;
}

// One file for each program, told from its namesakes by a hash of its path.
int hr_profile_default_path(char *path) {
  char program[PATH_MAX] = "", name[65];
  const char *state = secure_getenv("XDG_STATE_HOME"), *home = secure_getenv("HOME");
  bool has_state = state != NULL && state[0] == '/';
  hr_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
  if (program[0] != '/' || (!has_state && (home == NULL || home[0] != '/'))) return 0;
  snprintf(name, sizeof name, "%s", strrchr(program, '/') + 1);
  uint32_t hash = hash_more(FNV_BASIS, program);
  if (is_interpreter(name)) hash = hash_script(hash, program);
  return snprintf(path, HR_PATH_SIZE, "%s%s/headroom/%s-%08x.profile", has_state ? state : home,
                  has_state ? "" : "/.local/state", name, hash);
}
#endif

#define _FILE_OFFSET_BITS 64
#include "governor/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "governor/state.h"
#include "os/sys.h"

enum {
  MOST_WRITTEN = (HR_PROFILE_MOST_FACTS + 1) * HR_PROFILE_LINE_SIZE,
  MOST_READ = 4 * MOST_WRITTEN,
  QUIETLY = O_CLOEXEC | O_LARGEFILE | O_NONBLOCK | O_NOCTTY,
};
// Another writer holds the draft for well under a millisecond, unless it has been stopped.
#define PATIENCE HR_SECOND

// Returns the version that the line declares, or 0.
static uint32_t take_line(const char *line, size_t length, hr_profile *profile) {
  hr_fact fact;
  hr_fact_parse(line, length, &fact);
  if (fact.kind != HR_FACT_NONE && fact.kind != HR_FACT_HEADER) {
    hr_enter();
    hr_profile_add(profile, &fact);
    hr_leave();
  }
  return fact.version;
}

static hr_file_kind read_lines(long fd, hr_profile *profile) {
  char text[HR_PROFILE_LINE_SIZE];
  size_t held = 0, total = 0;
  uint32_t version = 0;
  for (long got; total < MOST_READ && (got = hr_sys_read(fd, text + held, sizeof text - held));) {
    if (got < 0) return HR_FILE_FOREIGN;
    total += (size_t)got;
    for (; got > 0; got--, held++) {
      if (text[held] == '\r') text[held] = '\n';
    }
    for (const char *end; (end = memchr(text, '\n', held)) != NULL;) {
      uint32_t declared = take_line(text, (size_t)(end - text), profile);
      if (declared > version) version = declared;
      held -= (size_t)(end + 1 - text);
      memmove(text, end + 1, held);
    }
    if (held == sizeof text) held = 0;
  }
  take_line(text, held, profile); // an editor may have dropped the last newline
  bool torn_in_header = total < strlen(HR_PROFILE_HEADER) && total == held &&
                        memcmp(text, HR_PROFILE_HEADER, held) == 0;
  return version == HR_PROFILE_VERSION || torn_in_header ? HR_FILE_OURS : HR_FILE_FOREIGN;
}

hr_file_kind hr_profile_file_read(const char *path, hr_profile *profile) {
  struct stat status;
  if (stat(path, &status) != 0) return HR_FILE_ABSENT;
  if (!S_ISREG(status.st_mode)) return HR_FILE_SPECIAL;
  long fd = hr_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | QUIETLY);
  if (fd < 0) return HR_FILE_FOREIGN;
  hr_file_kind kind = read_lines(fd, profile);
  hr_sys_close(fd);
  return kind;
}

// A child of fork may share the descriptor, so closing it is not enough.
static void unlock(long fd) {
  hr_syscall(SYS_flock, fd, LOCK_UN);
  hr_sys_close(fd);
}

// The draft is the lock too, so a killed writer leaves one file behind at most, and no stale lock.
static long lock_draft(const char *draft) {
  for (uint64_t deadline = hr_sys_now() + PATIENCE; hr_sys_now() < deadline;) {
    long fd =
        hr_syscall(SYS_openat, AT_FDCWD, draft, O_WRONLY | O_CREAT | O_NOFOLLOW | QUIETLY, 0666);
    if (fd < 0) return fd;
    bool busy = hr_syscall(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EAGAIN;
    struct stat held, named;
    if (!busy && fstat((int)fd, &held) == 0 && lstat(draft, &named) == 0 &&
        held.st_ino == named.st_ino) {
      if (S_ISREG(held.st_mode) && held.st_nlink == 1) return fd;
      unlock(fd);
      return -EEXIST;
    }
    unlock(fd);
    if (busy) hr_sleep(HR_MILLISECOND);
  }
  return -EAGAIN;
}

static long write_all(long fd, const char *text, size_t length) {
  long written = length ? hr_syscall(SYS_write, fd, text, length) : 0;
  return written < 0 ? written : (size_t)written == length ? 0 : -ENOSPC;
}

static long write_facts(long fd, const hr_profile *profile) {
  long error = hr_syscall(SYS_ftruncate, fd, 0);
  if (error == 0) error = write_all(fd, HR_PROFILE_HEADER, strlen(HR_PROFILE_HEADER));
  for (size_t i = 0; error == 0 && i < profile->count; i++) {
    char line[HR_PROFILE_LINE_SIZE];
    hr_enter();
    size_t length = hr_fact_format(&profile->facts[i], line);
    hr_leave();
    error = write_all(fd, line, length);
  }
  return error;
}

static long rewrite(long fd, const char *path, hr_profile *profile, void (*edit)(hr_profile *)) {
  hr_enter();
  for (size_t i = 0; i < profile->count; i++) {
    profile->facts[i].deaths = profile->facts[i].disabled = 0;
  }
  hr_leave();
  if (hr_profile_file_read(path, profile) > HR_FILE_OURS) return -EEXIST;
  struct stat old;
  if (stat(path, &old) == 0) hr_syscall(SYS_fchmod, fd, old.st_mode & 0666);
  hr_enter();
  if (edit != NULL) edit(profile);
  hr_leave();
  return write_facts(fd, profile);
}

int hr_profile_file_update(const char *path, hr_profile *profile, void (*edit)(hr_profile *)) {
  struct rlimit size; // a write past this limit would raise SIGXFSZ
  if (getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur < MOST_WRITTEN) return EFBIG;
  char draft[HR_PROFILE_PATH_SIZE];
  stpcpy(stpcpy(draft, path), ".draft");
  long fd = lock_draft(draft);
  if (fd < 0) return (int)-fd;
  long error = rewrite(fd, path, profile, edit);
  if (error == 0) error = hr_syscall(SYS_renameat, AT_FDCWD, draft, AT_FDCWD, path);
  if (error != 0) hr_syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
  unlock(fd);
  return (int)-error;
}

void hr_profile_file_make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
    *slash = '\0';
    hr_syscall(SYS_mkdirat, AT_FDCWD, path, 0700);
    *slash = '/';
  }
}

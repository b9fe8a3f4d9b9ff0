#include "cli/run_program.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_INTERPRETERS = 4 }; // as in the kernel

static bool is_executable(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool search_path(const char *command, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s", command);
  if (strchr(command, '/') != NULL) return is_executable(path);
  const char *folders = getenv("PATH");
  for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
    int length = (int)strcspn(at, ":");
    snprintf(path, PATH_MAX, "%.*s%s%s", length, at, length ? "/" : "", command);
    if (is_executable(path)) return true;
    at += length;
    if (*at == '\0') return false;
  }
}

static bool gains_rights(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return false;
  return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

typedef union {
  char text[256];
  Elf32_Ehdr narrow;
  Elf64_Ehdr wide;
} file_start;

static const char *platform_of(unsigned machine) {
  return machine == EM_X86_64    ? "x86_64"
         : machine == EM_386     ? "i686"
         : machine == EM_AARCH64 ? "aarch64"
         : machine == EM_ARM     ? "v7l"
                                 : "unknown";
}

static void read_elf(int fd, const file_start *start, hr_program *program) {
  bool wide = start->text[EI_CLASS] == ELFCLASS64;
#define FIELD(header, name) (wide ? (header).wide.name : (header).narrow.name)
  char loader[PATH_MAX] = "";
  for (size_t i = 0; i < FIELD(*start, e_phnum); i++) {
    union {
      Elf32_Phdr narrow;
      Elf64_Phdr wide;
    } segment;
    off_t at = (off_t)(FIELD(*start, e_phoff) + i * FIELD(*start, e_phentsize));
    if (pread(fd, &segment, sizeof segment, at) != sizeof segment) return;
    if (FIELD(segment, p_type) != PT_INTERP) continue;
    if (pread(fd, loader, sizeof loader - 1, (off_t)FIELD(segment, p_offset)) <= 0) return;
  }
#undef FIELD
  // A loader that is run by name has no loader of its own, and does preload.
  program->is_static = loader[0] == '\0' && strstr(program->path, "/ld-") == NULL;
  program->platform = strstr(loader, "ld-musl") ? "musl" : platform_of(start->narrow.e_machine);
}

bool hr_program_read(const char *command, hr_program *program) {
  *program = (hr_program){.platform = ""};
  if (!search_path(command, program->path)) return false;
  for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
    file_start start = {.text = ""};
    int fd = open(program->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) break;
    bool read_some = read(fd, start.text, sizeof start.text - 1) > 0;
    if (read_some && memcmp(start.text, ELFMAG, SELFMAG) == 0) read_elf(fd, &start, program);
    close(fd);
    if (memcmp(start.text, "#!", 2) != 0) break;
    const char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
    snprintf(program->path, PATH_MAX, "%.*s", (int)strcspn(interpreter, " \t\n"), interpreter);
  }
  program->is_privileged = gains_rights(program->path);
  return true;
}

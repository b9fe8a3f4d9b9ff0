#include "inspect/cgroup.h"

#include <stdio.h>
#include <string.h>

enum { PATH_SIZE = 512 };

// Ends the piece at the next `separator`, and moves `rest` past it.
static char *cut(char **rest, char separator) {
  char *piece = *rest, *end = strchr(piece, separator);
  *rest = end ? end + 1 : piece + strlen(piece);
  if (end) *end = '\0';
  return piece;
}

static bool lists_pids(char *controllers) {
  while (*controllers) {
    if (strcmp(cut(&controllers, ','), "pids") == 0) return true;
  }
  return false;
}

// Copies the group's path, and returns whether it is in a version 1 hierarchy.
static bool read_group(hr_proc *proc, char *group) {
  for (char *lines = hr_proc_read(proc, "cgroup"); *lines;) {
    char *line = cut(&lines, '\n'); // ID:CONTROLLERS:PATH
    cut(&line, ':');
    char *controllers = cut(&line, ':');
    bool is_unified = *controllers == '\0', has_pids = lists_pids(controllers);
    if (is_unified || has_pids) snprintf(group, PATH_SIZE, "%s", line);
    if (has_pids) return true;
  }
  return false;
}

// Writes the group's folder, and returns the length of its mount point, or 0 if it is not mounted.
static size_t find_folder(hr_proc *proc, const char *group, bool version1, char *folder) {
  for (char *lines = hr_proc_read_system(proc, "self/mountinfo"); *lines;) {
    char *line = cut(&lines, '\n'); // ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS
    char *type = strstr(line, version1 ? " - cgroup " : " - cgroup2 ");
    if (type == NULL || (version1 && !lists_pids(strrchr(type, ' ') + 1))) continue;
    for (int skipped = 0; skipped < 3; skipped++) cut(&line, ' ');
    const char *root = cut(&line, ' '), *point = cut(&line, ' ');
    size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, shared) != 0 || (group[shared] != '/' && group[shared] != '\0'))
      continue;
    const char *below = strcmp(group + shared, "/") == 0 ? "" : group + shared;
    if (snprintf(folder, PATH_SIZE, "%s%s/pids.current", point, below) >= PATH_SIZE) continue;
    *strrchr(folder, '/') = '\0';
    return strlen(point);
  }
  return 0;
}

static hr_word read_number(hr_proc *proc, char *folder, const char *name) {
  size_t length = strlen(folder);
  snprintf(folder + length, PATH_SIZE - length, "/%s", name);
  hr_word number = hr_proc_number(hr_proc_read_path(proc, folder), 0);
  folder[length] = '\0';
  return number;
}

void hr_cgroup_each_task_limit(hr_proc *proc,
                               void (*visit)(const char *folder, hr_word limit, hr_word used,
                                             void *context),
                               void *context) {
  char group[PATH_SIZE] = "", folder[PATH_SIZE];
  bool version1 = read_group(proc, group);
  size_t top = *group ? find_folder(proc, group, version1, folder) : 0;
  while (top > 0) {
    hr_word limit = read_number(proc, folder, "pids.max");
    if (limit != HR_UNKNOWN)
      visit(folder, limit, read_number(proc, folder, "pids.current"), context);
    if (strlen(folder) <= top) break;
    *strrchr(folder, '/') = '\0';
  }
}

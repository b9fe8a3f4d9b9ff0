#include "os/object.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "os/pages.h"
#include "os/sys.h"

typedef ElfW(Phdr) segment;

static const segment *find_segment(const segment *segments, size_t count, uint32_t type) {
  for (size_t i = 0; i < count; i++) {
    if (segments[i].p_type == type) return &segments[i];
  }
  return NULL;
}

static bool locate(uintptr_t address, hr_object *object) {
#if defined(DLFO_STRUCT_HAS_EH_DBASE)
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0) return false;
  object->path = found.dlfo_link_map->l_name;
  object->start = (uintptr_t)found.dlfo_map_start;
  // For a program with gaps between its segments, glibc gives the one segment.
  if (found.dlfo_link_map->l_prev == NULL && object->path[0] == '\0') {
    object->start = hr_page_down(getauxval(AT_PHDR));
  }
#else
  Dl_info found;
  if (dladdr((void *)address, &found) == 0 || found.dli_fname == NULL) return false;
  object->path = found.dli_fname;
  object->start = (uintptr_t)found.dli_fbase;
#endif
  return object->start != 0;
}

static void read_name(hr_object *object) {
  char program[512] = "";
  const char *path = object->path;
  if (path[0] == '\0') {
    hr_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
    path = program;
  }
  const char *slash = strrchr(path, '/');
  snprintf(object->name, sizeof object->name, "%.*s", HR_OBJECT_NAME_SIZE - 1,
           slash ? slash + 1 : path);
}

bool hr_object_at(uintptr_t address, hr_object *object) {
  *object = (hr_object){.path = ""};
  if (!locate(address, object)) return false;
  read_name(object);
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)object->start;
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_phoff + header->e_phnum * sizeof(segment) > hr_page_size()) {
    return true; // its headers are not known to be mapped, so it has only a name
  }
  const segment *segments = (const segment *)(object->start + header->e_phoff);
  const segment *first = find_segment(segments, header->e_phnum, PT_LOAD);
  if (first == NULL) return true;
  object->headers = segments;
  object->header_count = header->e_phnum;
  object->bias = object->start - hr_page_down(first->p_vaddr);
  for (const segment *s = first; s < segments + header->e_phnum; s++) {
    if (s->p_type == PT_LOAD) object->end = object->bias + s->p_vaddr + s->p_memsz;
  }
  return true;
}

bool hr_object_holds_both(uintptr_t a, uintptr_t b) {
  hr_object first, second;
  return locate(a, &first) && locate(b, &second) && first.start == second.start;
}

bool hr_object_program(hr_object *object) { return hr_object_at(getauxval(AT_PHDR), object); }

bool hr_object_mentions(const hr_object *object, const char *text) {
  const segment *dynamic = find_segment(object->headers, object->header_count, PT_DYNAMIC);
  if (dynamic == NULL) return false;
  uintptr_t strings = 0;
  size_t size = 0;
  for (const ElfW(Dyn) *d = (const ElfW(Dyn) *)(object->bias + dynamic->p_vaddr); d->d_tag; d++) {
    if (d->d_tag == DT_STRTAB) strings = d->d_un.d_ptr;
    if (d->d_tag == DT_STRSZ) size = (size_t)d->d_un.d_val;
  }
  if (strings < object->start) strings += object->bias; // only glibc relocates this table
  return strings != 0 && strings >= object->start && strings + size <= object->end &&
         memmem((const void *)strings, size, text, strlen(text)) != NULL;
}

bool hr_object_has_note(const hr_object *object, const char *owner) {
  const segment *segments = object->headers;
  size_t length = strlen(owner) + 1;
  for (size_t i = 0; i < object->header_count; i++) {
    uintptr_t at = object->bias + segments[i].p_vaddr, end = at + segments[i].p_memsz;
    if (segments[i].p_type != PT_NOTE || at < object->start || end > object->end) continue;
    while (at + sizeof(ElfW(Nhdr)) + length <= end) {
      const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
      if (memcmp(note + 1, owner, length) == 0) return true;
      if (note->n_namesz > end - at || note->n_descsz > end - at) break;
      at += sizeof *note + ((note->n_namesz + 3) & ~3U) + ((note->n_descsz + 3) & ~3U);
    }
  }
  return false;
}

#if defined(__GLIBC__)
static int needs_executable_stack(struct dl_phdr_info *info, size_t size, void *first) {
  (void)size;
  static unsigned long long loads_seen; // guarded by the loader's lock
  if (*(bool *)first && info->dlpi_adds == loads_seen) return -1;
  loads_seen = info->dlpi_adds;
  *(bool *)first = false;
  const segment *stack = find_segment(info->dlpi_phdr, info->dlpi_phnum, PT_GNU_STACK);
  if (stack != NULL) return (stack->p_flags & PF_X) != 0;
#if defined(__aarch64__)
  return false;
#else
  return hr_page_down((uintptr_t)info->dlpi_phdr) != getauxval(AT_SYSINFO_EHDR);
#endif
}
#endif

bool hr_objects_need_executable_stacks(void) {
#if defined(__GLIBC__)
  bool first = true;
  return dl_iterate_phdr(needs_executable_stack, &first) == 1;
#else
  return false;
#endif
}

#include "libraries.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "../src/loader_calls.h"
#include "os/sys.h"

enum { PAGE = 4096 };

struct library libraries[MAX_LIBRARIES];
const char *search_path = "";

void die(const char *problem, const char *subject) {
  const char *parts[] = {"loader: ", problem, subject, "\n"};
  for (size_t i = 0; i < 4; i++) hr_syscall(SYS_write, 2, parts[i], strlen(parts[i]));
  for (;;) hr_syscall(SYS_exit_group, 127);
}

uintptr_t find_symbol(const char *name, const struct library *first) {
#define OFFER(call) \
  if (strcmp(name, #call) == 0) return (uintptr_t)call;
  LOADER_CALLS(OFFER)
  for (const struct library *library = first; library < libraries + MAX_LIBRARIES; library++) {
    uintptr_t address = library->users ? hr_module_lookup(&library->module, name) : 0;
    if (address) return address;
  }
  return 0;
}

static const char *file_name(const char *path) {
  const char *name = path;
  for (; *path; path++) name = *path == '/' ? path + 1 : name;
  return name;
}

// Opens a path as it is, and a bare name in each folder of the search path.
static long open_library(const char *name, char *path) {
  size_t name_size = strlen(name) + 1;
  bool bare = file_name(name) == name;
  for (const char *folder = search_path;; folder++) {
    size_t length = 0;
    while (bare && *folder && *folder != ':' && length < MAX_PATH - 1) path[length++] = *folder++;
    if (bare) path[length++] = '/';
    if (length + name_size > MAX_PATH) die("path too long: ", name);
    memcpy(path + length, name, name_size);
    long file = hr_sys_open(path);
    if (file >= 0 || !bare || !*folder) return file;
  }
}

static void map_segment(uintptr_t base, const Elf32_Phdr *segment, long file) {
  uintptr_t start = base + segment->p_vaddr, end = start + segment->p_filesz;
  int protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                   (segment->p_flags & PF_X ? PROT_EXEC : 0);
  hr_syscall(SYS_mmap2, start & -PAGE, end - (start & -PAGE), protection, MAP_PRIVATE | MAP_FIXED,
             file, segment->p_offset / PAGE);
  if (segment->p_flags & PF_W) memset((void *)end, 0, -end % PAGE);
}

static void map(struct library *library, long file) {
  static union {
    Elf32_Ehdr header;
    char bytes[1024];
  } start;
  hr_sys_read(file, &start, sizeof start);
  const Elf32_Phdr *segments = (const Elf32_Phdr *)(start.bytes + start.header.e_phoff);
  for (size_t i = 0; i < start.header.e_phnum; i++) {
    if (segments[i].p_type == PT_LOAD) library->size = segments[i].p_vaddr + segments[i].p_memsz;
  }
  uintptr_t base = hr_syscall(SYS_mmap2, 0, library->size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (hr_sys_failed((long)base)) die("no room for ", library->path);
  for (size_t i = 0; i < start.header.e_phnum; i++) {
    if (segments[i].p_type == PT_LOAD) map_segment(base, &segments[i], file);
  }
  library->entry = base + start.header.e_entry;
  library->image = (struct dl_phdr_info){.dlpi_addr = base,
                                         .dlpi_name = library->path,
                                         .dlpi_phdr = (void *)(base + start.header.e_phoff),
                                         .dlpi_phnum = start.header.e_phnum};
}

static const Elf32_Phdr *find_segment(const struct library *library, uint32_t type) {
  for (size_t i = 0; i < library->image.dlpi_phnum; i++) {
    if (library->image.dlpi_phdr[i].p_type == type) return &library->image.dlpi_phdr[i];
  }
  return NULL;
}

static const Elf32_Dyn *dynamic_section(const struct library *library) {
  const Elf32_Phdr *segment = find_segment(library, PT_DYNAMIC);
  if (!segment) die("not dynamic: ", library->path);
  return (const Elf32_Dyn *)(library->image.dlpi_addr + segment->p_vaddr);
}

static void relocate(const struct hr_relocation *relocation, void *data) {
  const struct library *library = data;
  uintptr_t *slot = (uintptr_t *)(library->image.dlpi_addr + relocation->offset);
  if (relocation->type == R_ARM_RELATIVE) {
    *slot += library->image.dlpi_addr;
    return;
  }
  const char *name = hr_module_symbol_name(&library->module, relocation->symbol);
  uintptr_t address = find_symbol(name, libraries);
  bool weak = ELF32_ST_BIND(library->module.symbols[relocation->symbol].st_info) == STB_WEAK;
  if (!address && !weak) die("undefined symbol ", name);
  if (relocation->type == R_ARM_ABS32) {
    *slot += address;
  } else if (relocation->type == R_ARM_GLOB_DAT || relocation->type == R_ARM_JUMP_SLOT) {
    *slot = address;
  } else {
    die("unknown relocation of ", name);
  }
}

// The library that a dynamic entry asks for, if it asks for one other than the loader.
static struct library *load_needed(const struct library *library, const Elf32_Dyn *entry) {
  const char *name = library->module.strings + entry->d_un.d_val;
  if (entry->d_tag != DT_NEEDED || strcmp(name, "ld-android.so") == 0) return NULL;
  struct library *needed = load(name);
  if (!needed) die("cannot find ", name);
  return needed;
}

static void link_library(struct library *library) {
  if (!hr_module_open(&library->module, &library->image)) die("no symbols in ", library->path);
  for (const Elf32_Dyn *entry = dynamic_section(library); entry->d_tag; entry++) {
    load_needed(library, entry);
  }
  for (size_t i = 0; i < HR_TABLES; i++) {
    hr_relocations_visit(&library->module.tables[i], relocate, library);
  }
  const Elf32_Phdr *relro = find_segment(library, PT_GNU_RELRO);
  if (!relro) return;
  uintptr_t start = library->image.dlpi_addr + relro->p_vaddr;
  hr_syscall(SYS_mprotect, start & -PAGE, relro->p_memsz + start % PAGE, PROT_READ);
}

struct library *load(const char *name) {
  struct library *place = NULL;
  for (struct library *library = libraries; library < libraries + MAX_LIBRARIES; library++) {
    if (!library->users && !place) place = library;
    if (library->users && strcmp(file_name(library->path), file_name(name)) == 0) {
      library->users++;
      return library;
    }
  }
  if (!place) die("too many libraries at ", name);
  long file = open_library(name, place->path);
  if (file < 0) return NULL;
  map(place, file);
  hr_sys_close(file);
  place->users = 1;
  link_library(place);
  return place;
}

void construct(struct library *library) {
  if (!library || library->constructed) return;
  library->constructed = true;
  const intptr_t *functions = NULL;
  size_t count = 0;
  for (const Elf32_Dyn *entry = dynamic_section(library); entry->d_tag; entry++) {
    construct(load_needed(library, entry));
    uintptr_t value = entry->d_un.d_val;
    if (entry->d_tag == DT_INIT_ARRAY) functions = (void *)(library->image.dlpi_addr + value);
    if (entry->d_tag == DT_INIT_ARRAYSZ) count = value / sizeof *functions;
  }
  for (size_t i = 0; functions && i < count; i++) {
    if (functions[i] != 0 && functions[i] != -1) ((void (*)(void))functions[i])();
  }
}

void release(struct library *library) {
  if (--library->users > 0) return;
  hr_syscall(SYS_munmap, library->image.dlpi_addr, library->size);
  library->constructed = false;
}

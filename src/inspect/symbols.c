#include "inspect/symbols.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "inspect/maps.h"
#include "inspect/sort.h"
#include "os/sys.h"

#define IS_64(file) (HR_WORD_SIZE((file)->proc) == 8)
// A field of an ELF structure of the process's word size.
#define ELF_PLACE(bits, type, field) \
  (offsetof(Elf##bits##_##type, field) << 4 | sizeof(((Elf##bits##_##type *)0)->field))
#define FIELD(file, bytes, type, field) \
  read_field(bytes, IS_64(file) ? ELF_PLACE(64, type, field) : ELF_PLACE(32, type, field))

static hr_word read_field(const char *bytes, size_t place) {
  hr_word value = 0;
  memcpy(&value, bytes + (place >> 4), place & 0xf);
  return value;
}

typedef struct {
  hr_proc *proc;
  hr_code_place **next, **last; // those that are left, by address
  hr_code_place **after_code;   // those before this lie in `code`
  hr_word bias, end;            // of the latest library
  char header[sizeof(Elf64_Ehdr)];
  hr_mapping code;
  long fd;
} elf_file;

static size_t read_at(const elf_file *file, hr_word offset, void *into, size_t size) {
  if (offset > INT32_MAX || hr_syscall(SYS_lseek, file->fd, offset, 0) < 0) return 0;
  long got = hr_sys_read(file->fd, into, size);
  return got > 0 ? (size_t)got : 0;
}

static void match_symbol(const elf_file *file, const char *symbol, hr_word names) {
  hr_word start = FIELD(file, symbol, Sym, st_value); // odd on Thumb, as its addresses are
  hr_code_place **place = file->next;
  for (hr_code_place **high = file->after_code; place < high;) {
    hr_code_place **middle = place + (high - place) / 2;
    if ((*middle)->offset < start) {
      place = middle + 1;
    } else {
      high = middle;
    }
  }
  hr_word size = FIELD(file, symbol, Sym, st_size);
  for (; place < file->after_code && (*place)->offset - start < size; place++) {
    char *name = (*place)->symbol;
    if (*name == '\0')
      read_at(file, names + FIELD(file, symbol, Sym, st_name), name, sizeof(*place)->symbol - 1);
  }
}

static void match_table(const elf_file *file, hr_word offset, hr_word size, hr_word names) {
  enum { STT_MASK = 0xf, MOST_BYTES = 32 * 1024 };
  size_t entry = IS_64(file) ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
  char *buffer = file->proc->unused;
  size_t room = (size_t)(file->proc->end - buffer);
  room = (room < MOST_BYTES ? room : MOST_BYTES) / entry * entry;
  for (size_t got = 0; size >= entry; offset += got, size -= got) {
    got = read_at(file, offset, buffer, size < room ? (size_t)size : room);
    if (got < entry) return;
    for (const char *symbol = buffer; symbol + entry <= buffer + got; symbol += entry) {
      if ((FIELD(file, symbol, Sym, st_info) & STT_MASK) == STT_FUNC)
        match_symbol(file, symbol, names);
    }
  }
}

static void match_file(const elf_file *file, const char *header) {
  hr_word sections = FIELD(file, header, Ehdr, e_shoff);
  size_t entry = IS_64(file) ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
  for (hr_word i = FIELD(file, header, Ehdr, e_shnum); i-- > 0;) {
    char table[sizeof(Elf64_Shdr)] = {0}, names[sizeof(Elf64_Shdr)] = {0};
    if (read_at(file, sections + i * entry, table, entry) < entry) return;
    hr_word type = FIELD(file, table, Shdr, sh_type);
    if (type != SHT_SYMTAB && type != SHT_DYNSYM) continue;
    read_at(file, sections + FIELD(file, table, Shdr, sh_link) * entry, names, entry);
    match_table(file, FIELD(file, table, Shdr, sh_offset), FIELD(file, table, Shdr, sh_size),
                FIELD(file, names, Shdr, sh_offset));
  }
}

// In a small file every segment may begin with the header's page, so the first one counts until
// the addresses that it lays claim to are past.
static void read_header(elf_file *file, hr_word start) {
  const char *header = file->header;
  if (!hr_proc_peek(file->proc, start, file->header, sizeof file->header) ||
      memcmp(header, ELFMAG, SELFMAG) != 0) {
    return;
  }
  size_t entry = IS_64(file) ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
  size_t size = FIELD(file, header, Ehdr, e_phnum) * entry;
  char *table = file->proc->unused;
  if (size > (size_t)(file->proc->end - table) ||
      !hr_proc_peek(file->proc, start + FIELD(file, header, Ehdr, e_phoff), table, size)) {
    return;
  }
  bool is_first = true;
  for (const char *segment = table; segment < table + size; segment += entry) {
    if (FIELD(file, segment, Phdr, p_type) != PT_LOAD) continue;
    hr_word address = FIELD(file, segment, Phdr, p_vaddr);
    if (is_first) file->bias = start - (address - FIELD(file, segment, Phdr, p_offset));
    file->end = file->bias + address + FIELD(file, segment, Phdr, p_memsz);
    is_first = false;
  }
}

static void look_up(elf_file *file) {
  char on_disk[sizeof file->header];
  const char *name = file->code.name + file->code.name_length;
  while (name[-1] != '/') name--;
  int length = (int)(file->code.name + file->code.name_length - name);
  for (hr_code_place **place = file->next; place < file->after_code; place++) {
    snprintf((*place)->library, sizeof(*place)->library, "%.*s", length, name);
    (*place)->offset = (*place)->address - file->bias;
  }

  char *path = file->proc->unused;
  snprintf(path, (size_t)(file->proc->end - path), "%s%.*s",
           HR_IS_SELF(file->proc) ? "" : hr_proc_path(file->proc, "root"),
           (int)file->code.name_length, file->code.name);
  file->fd = hr_sys_open(path);
  if (file->fd < 0) return;
  if (read_at(file, 0, on_disk, sizeof on_disk) == sizeof on_disk &&
      memcmp(file->header, on_disk, sizeof on_disk) == 0) {
    match_file(file, file->header); // and not one that has replaced it, or an APK around it
  }
  hr_sys_close(file->fd);
}

static hr_code_place **first_from(const elf_file *file, hr_address address) {
  hr_code_place **place = file->next;
  while (place < file->last && (*place)->address < address) place++;
  return place;
}

static bool visit_mapping(const hr_mapping *mapping, void *context) {
  elf_file *file = context;
  file->next = first_from(file, mapping->start);
  if (file->next == file->last) return false;
  if (mapping->name_length == 0 || mapping->name[0] != '/') return true;
  if (mapping->start >= file->end && !(mapping->access & (HR_MAP_SHARED | HR_MAP_WRITE)))
    read_header(file, (hr_word)mapping->start);
  if (mapping->start >= file->end) return true;
  file->code = *mapping;
  file->after_code = first_from(file, mapping->end);
  if (file->after_code > file->next) look_up(file);
  return true;
}

static bool is_lower(const void *a, const void *b) {
  return ((const hr_code_place *)a)->address < ((const hr_code_place *)b)->address;
}

void hr_symbols_find(hr_proc *proc, hr_code_place **places, size_t count) {
  elf_file file = {.proc = proc, .next = places, .last = places + count};
  hr_sort(places, count, is_lower);
  if (count > 0) hr_maps_each(hr_proc_path(proc, "maps"), visit_mapping, &file);
}

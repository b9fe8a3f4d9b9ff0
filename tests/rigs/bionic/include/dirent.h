#pragma once
#include <sys/types.h>

#define DT_DIR 4
#define DT_REG 8
#define DT_LNK 10

typedef struct DIR DIR;
struct dirent {
  uint64_t d_ino;
  off64_t d_off;
  unsigned short d_reclen;
  unsigned char d_type;
  char d_name[256];
};
#define dirent64 dirent

DIR *opendir(const char *);
DIR *fdopendir(int);
struct dirent *readdir(DIR *);
int closedir(DIR *);
int dirfd(DIR *);

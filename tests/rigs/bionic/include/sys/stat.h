#pragma once
#include <linux/stat.h>
#include <time.h>

// The kernel's stat on 64-bit processors, and its stat64 on 32-bit ones.
struct stat {
#if defined(__aarch64__)
  dev_t st_dev;
  ino_t st_ino;
  mode_t st_mode;
  nlink_t st_nlink;
  uid_t st_uid;
  gid_t st_gid;
  dev_t st_rdev, padding1;
  off_t st_size;
  int st_blksize, padding2;
  long st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  unsigned padding3[2];
#elif defined(__x86_64__)
  dev_t st_dev;
  ino_t st_ino;
  unsigned long st_nlink;
  mode_t st_mode;
  uid_t st_uid;
  gid_t st_gid;
  dev_t st_rdev;
  off_t st_size;
  long st_blksize, st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  long padding[3];
#else
  unsigned long long st_dev;
  unsigned padding1[2];
  unsigned st_mode;
  nlink_t st_nlink;
  uid_t st_uid;
  gid_t st_gid;
  unsigned long long st_rdev;
  unsigned padding2;
  long long st_size;
  unsigned long st_blksize;
  unsigned long long st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  unsigned long long st_ino;
#endif
};
#define st_mtime st_mtim.tv_sec

int stat(const char *, struct stat *);
int lstat(const char *, struct stat *);
int fstat(int, struct stat *);
int fstatat(int, const char *, struct stat *, int);
int mkdir(const char *, mode_t);
int chmod(const char *, mode_t);
int fchmod(int, mode_t);

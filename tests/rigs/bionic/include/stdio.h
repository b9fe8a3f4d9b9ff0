#pragma once
#include <stdarg.h>
#include <sys/types.h>

#define EOF (-1)

typedef struct {
  long opaque[sizeof(long) == 8 ? 19 : 21];
} FILE;
extern FILE __sF[]; // the streams have names of their own only from Android 6
#define stdin (&__sF[0])
#define stdout (&__sF[1])
#define stderr (&__sF[2])

int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
int dprintf(int, const char *, ...) __attribute__((format(printf, 2, 3)));
int snprintf(char *, size_t, const char *, ...);
int asprintf(char **, const char *, ...) __attribute__((format(printf, 2, 3)));
int vfprintf(FILE *, const char *, va_list);
int vsnprintf(char *, size_t, const char *, va_list);
int sscanf(const char *, const char *, ...);
int puts(const char *);
int putchar(int);
void perror(const char *);

FILE *fopen(const char *, const char *);
FILE *fdopen(int, const char *);
int fclose(FILE *);
int fflush(FILE *);
int ferror(FILE *);
char *fgets(char *, int, FILE *);
ssize_t getline(char **, size_t *, FILE *);
int fputc(int, FILE *);
int fputs(const char *, FILE *);
size_t fread(void *, size_t, size_t, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
int rename(const char *, const char *);
int renameat(int, const char *, int, const char *);

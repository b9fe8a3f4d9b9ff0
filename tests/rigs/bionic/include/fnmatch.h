#pragma once

#define FNM_NOMATCH 1
#define FNM_NOESCAPE 0x01
#define FNM_PATHNAME 0x02
#define FNM_CASEFOLD 0x10

int fnmatch(const char *, const char *, int);

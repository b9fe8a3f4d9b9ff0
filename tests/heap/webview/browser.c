// Stands in for WebView itself. It works only if its relocated, read-only table is right.
#include <string.h>

static const char *const words[] = {"a", "page", "rendered"};

size_t browser_work(size_t word) { return strlen(words[word]); }

#include "base/utf16.h"

#include <err.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 64 << 10 };

typedef struct {
  FILE *stream;
  iconv_t converter;
  char *at;
  size_t left;
  char bytes[];
} decoder;

static ssize_t decode(void *cookie, char *out, size_t size) {
  decoder *d = cookie;
  size_t room = size;
  while (room == size) {
    int error = iconv(d->converter, &d->at, &d->left, &out, &room) == (size_t)-1 ? errno : 0;
    if (error == E2BIG) break;
    if (error == EILSEQ) { // half a surrogate pair
      d->at += 2;
      d->left -= 2;
      continue;
    }
    d->at = memmove(d->bytes, d->at, d->left);
    size_t got = fread(d->bytes + d->left, 1, BLOCK, d->stream);
    if (ferror(d->stream)) return -1;
    if (got == 0) break;
    d->left += got;
  }
  return (ssize_t)(size - room);
}

static int close_decoder(void *cookie) {
  iconv_close(((decoder *)cookie)->converter);
  free(cookie);
  return 0;
}

FILE *hr_open_utf16(FILE *stream, hr_text head) {
  decoder *d = hr_zeroed(1, sizeof *d + head.length + BLOCK + sizeof(uint32_t));
  d->stream = stream;
  d->converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)d->converter == -1) err(2, "cannot decode UTF-16");
  d->at = memcpy(d->bytes, head.at, head.length);
  d->left = head.length;
  return hr_required(
      fopencookie(d, "r", (cookie_io_functions_t){.read = decode, .close = close_decoder}));
}

// No UTF-8 has either of the mark's bytes.
FILE *hr_open_as_utf8(FILE *stream) {
  char mark[2] = {0};
  if (ungetc(getc(stream), stream) < 0xfe) return stream;
  return hr_open_utf16(stream, (hr_text){mark, fread(mark, 1, sizeof mark, stream)});
}

#include "dex/unpack.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "dex/dex_file.h"

static char *refusal(const char *cause) {
  return hr_text_format("it cannot be unpacked (%s)", cause);
}

static char *read_start(zip_t *archive, zip_uint64_t index, zip_flags_t flags, uint8_t *into,
                        size_t size) {
  zip_file_t *file = zip_fopen_index(archive, index, flags);
  if (file == NULL) return refusal(zip_strerror(archive));
  zip_int64_t count = size ? zip_fread(file, into, size) : 0;
  char *problem = NULL;
  if (count != (zip_int64_t)size) {
    problem = refusal(count < 0 ? zip_file_strerror(file) : "it ends too early");
  }
  zip_fclose(file);
  return problem;
}

static char *inflate_whole(const uint8_t *packed, size_t packed_size, uint8_t *data, size_t size) {
  struct libdeflate_decompressor *inflater = hr_required(libdeflate_alloc_decompressor());
  enum libdeflate_result result =
      libdeflate_deflate_decompress(inflater, packed, packed_size, data, size, NULL);
  libdeflate_free_decompressor(inflater);
  if (result == LIBDEFLATE_SUCCESS) return NULL;
  return refusal(result == LIBDEFLATE_BAD_DATA ? "its compressed data is corrupt"
                                               : "its size is not the one in the directory");
}

char *hr_unpack_dex(zip_t *archive, zip_uint64_t index, uint8_t *data, size_t size) {
  char *problem = read_start(archive, index, 0, data, MIN(size, HR_DEX_CONTAINER_HEADER_SIZE));
  if (problem || (problem = hr_dex_check_header(data, size))) return problem;
  zip_stat_t entry;
  if (zip_stat_index(archive, index, 0, &entry) != 0) return refusal(zip_strerror(archive));
  // libdeflate is over twice as fast as libzip's zlib, but needs all the compressed bytes at once.
  if (entry.comp_method != ZIP_CM_DEFLATE || entry.comp_size > size) {
    return read_start(archive, index, 0, data, size);
  }
  size_t packed_size = (size_t)entry.comp_size;
  uint8_t *packed = hr_zeroed(packed_size, 1);
  problem = read_start(archive, index, ZIP_FL_COMPRESSED, packed, packed_size);
  if (problem == NULL) problem = inflate_whole(packed, packed_size, data, size);
  free(packed);
  return problem;
}

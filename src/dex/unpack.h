// Takes one dex file out of an archive.
#pragma once

#include <stdint.h>
#include <zip.h>

// Fills `data` with the entry, whose `size` the archive's directory gives. One that does not start
// as a dex file is refused before the rest is unpacked. Returns NULL, or the cause, for free().
// The zip's own CRC is left unread: the checksum in the dex file covers the same bytes.
char *hr_unpack_dex(zip_t *archive, zip_uint64_t index, uint8_t *data, size_t size);

// Reads artifacts from APK, AAB, JAR, ZIP and bare dex files.
#pragma once

#include "dex/artifact.h"

// Loads each artifact from its `path`, several dex files at a time. Returns NULL, or for free() a
// message with the first file that failed and the cause. Free the artifacts in either case.
char *hr_artifacts_load(struct hr_artifact *artifacts, size_t count);

// Adds the dex file in `data`, or each one if it is a container, without looking at checksums.
// `data` must outlive the artifact. Returns NULL, or the cause for free().
char *hr_artifact_add_dex(struct hr_artifact *artifact, const uint8_t *data, size_t size,
                          const char *entry);

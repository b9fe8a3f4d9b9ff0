#include "dex/load.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "dex/entries.h"
#include "dex/parallel.h"
#include "dex/unpack.h"

enum { MAX_DEX_MIB = 512, MAX_TOTAL_MIB = 4096, MAX_DEX_FILES = 4096 };

// One dex file to read.
struct job {
  struct hr_artifact *artifact;
  char *entry; // NULL for a bare file
  zip_uint64_t index;
  size_t size;
  struct hr_artifact result; // only its parts are used
  char *problem;
};

struct reader {
  const char *path;
  zip_t *archive;
};

struct jobs {
  HR_LIST(struct job) list;
  uint64_t total_size;
  size_t artifact_count;
  struct hr_index seen_files;
  struct reader readers[HR_MAX_WORKERS]; // threads cannot share a handle of libzip's
};

char *hr_artifact_add_dex(struct hr_artifact *artifact, const uint8_t *data, size_t size,
                          const char *entry) {
  for (size_t offset = 0, count = 1; count <= MAX_DEX_FILES; count++) {
    struct hr_part part = {0};
    char *problem = hr_dex_open(&part.dex, data, size, offset);
    if (count > 1) {
      part.entry = hr_text_format("%s#%zu", entry ? entry : "", count);
    } else if (entry) {
      part.entry = hr_text_format("%s", entry);
    }
    HR_PUSH(artifact->parts, part);
    offset = part.dex.end_offset;
    if (problem || offset == part.dex.size) return problem;
  }
  return hr_text_format("it has over %d dex files, which is the limit", MAX_DEX_FILES);
}

// Says where `cause` lies, and frees it.
static char *blame(const char *path, const char *entry, char *cause) {
  if (cause == NULL) return NULL;
  char *message = hr_text_format("%s%s%s: %s", path, entry ? "!" : "", entry ? entry : "", cause);
  free(cause);
  return message;
}

static char *open_archive(struct reader *reader, const char *path) {
  if (reader->archive && reader->path == path) return NULL;
  if (reader->archive) zip_discard(reader->archive);
  int code;
  *reader = (struct reader){path, zip_open(path, ZIP_RDONLY, &code)};
  if (reader->archive) return NULL;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  char *problem =
      hr_text_format("the zip file is truncated or corrupt (%s)",
                     code == ZIP_ER_NOZIP ? "it has no directory" : zip_error_strerror(&error));
  zip_error_fini(&error);
  return problem;
}

static char *read_entry(struct reader *reader, const struct job *job, uint8_t *data) {
  char *problem = open_archive(reader, job->artifact->path);
  return problem ? problem : hr_unpack_dex(reader->archive, job->index, data, job->size);
}

static char *read_file(const char *path, uint8_t *data, size_t size) {
  FILE *file = fopen(path, "rbe");
  if (file == NULL) return hr_text_format("%s", strerror(errno));
  bool is_whole = fread(data, 1, size, file) == size;
  fclose(file);
  return is_whole ? NULL : hr_text_format("it cannot be read to its end");
}

// Dex is read at random, so that huge pages save many misses as well as faults.
static uint8_t *room_for(size_t size) {
  enum { HUGE_PAGE = 2 << 20 };
  uint8_t *data = hr_zeroed(size, 1);
  size_t skipped = -(uintptr_t)data % HUGE_PAGE;
  if (size >= skipped + HUGE_PAGE) {
    madvise(data + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  }
  return data;
}

static char *run_job(struct reader *reader, struct job *job) {
  uint8_t *data = room_for(job->size);
  char *problem =
      job->entry ? read_entry(reader, job, data) : read_file(job->artifact->path, data, job->size);
  if (problem) {
    free(data);
    return problem;
  }
  problem = hr_artifact_add_dex(&job->result, data, job->size, job->entry);
  job->result.parts.items[0].storage = data;
  for (size_t i = 0; problem == NULL && i < job->result.parts.count; i++) {
    problem = hr_dex_verify_checksum(&job->result.parts.items[i].dex);
  }
  return problem;
}

static void run_task(void *context, size_t task, size_t worker) {
  struct jobs *jobs = context;
  struct job *job = &jobs->list.items[task];
  job->problem = blame(job->artifact->path, job->entry, run_job(&jobs->readers[worker], job));
}

static void run_jobs(struct jobs *jobs) {
  hr_run_tasks(jobs->list.count, run_task, jobs);
  for (size_t i = 0; i < HR_MAX_WORKERS; i++) {
    if (jobs->readers[i].archive) zip_discard(jobs->readers[i].archive);
  }
}

static char *add_job(struct jobs *jobs, struct hr_artifact *artifact, struct hr_dex_entry entry) {
  if (entry.size > (uint64_t)MAX_DEX_MIB << 20) {
    return hr_text_format("a dex file is over %d MiB, which is the limit", MAX_DEX_MIB);
  }
  jobs->total_size += entry.size;
  if (jobs->total_size > (uint64_t)MAX_TOTAL_MIB << 20 || jobs->list.count == MAX_DEX_FILES) {
    return hr_text_format("the limit is %d dex files and %d MiB in all", MAX_DEX_FILES,
                          MAX_TOTAL_MIB);
  }
  char *name = entry.name ? hr_text_format("%s", entry.name) : NULL;
  HR_PUSH(
      jobs->list,
      (struct job){
          .artifact = artifact, .entry = name, .index = entry.index, .size = (size_t)entry.size});
  return NULL;
}

static char *plan_archive(struct jobs *jobs, struct hr_artifact *artifact) {
  struct reader reader = {0};
  char *problem = open_archive(&reader, artifact->path);
  if (problem) return problem;
  struct hr_dex_entries entries = hr_dex_entries(reader.archive);
  if (entries.list.count == 0 && !hr_is_android_package(reader.archive)) {
    problem = hr_text_format(
        "it holds no dex file; unpack any APKs in it, and put Java classes through d8 first");
  }
  for (size_t i = 0; problem == NULL && i < entries.list.count; i++) {
    struct hr_dex_entry entry = entries.list.items[i];
    if (entry.is_loaded) {
      problem = add_job(jobs, artifact, entry);
    } else {
      HR_PUSH(artifact->skipped, hr_text_format("%s", entry.name));
    }
  }
  free(entries.list.items);
  zip_discard(reader.archive);
  return problem;
}

static char *plan(struct jobs *jobs, struct hr_artifact *artifact) {
  struct stat status;
  if (stat(artifact->path, &status) != 0) return hr_text_format("%s", strerror(errno));
  if (!S_ISREG(status.st_mode)) return hr_text_format("it is not a regular file");
  // A host that `*.apk` brings in again would shadow itself, and so hide its errors with the
  // others.
  uint64_t identity = hr_hash_mix(hr_hash_mix(0, status.st_dev), status.st_ino);
  if (jobs->artifact_count > 2 && hr_index_find(&jobs->seen_files, identity, NULL))
    return hr_text_format("it is given twice");
  hr_index_add(&jobs->seen_files, identity, 0);
  size_t size = (size_t)MIN((uint64_t)status.st_size, SIZE_MAX);
  uint8_t header[HR_DEX_CONTAINER_HEADER_SIZE] = {0};
  char *problem = read_file(artifact->path, header, size < sizeof header ? size : sizeof header);
  if (problem) return problem;
  if (memcmp(header, "PK", 2) == 0) return plan_archive(jobs, artifact);
  problem = hr_dex_check_header(header, size);
  return problem ? problem : add_job(jobs, artifact, (struct hr_dex_entry){.size = size});
}

char *hr_artifacts_load(struct hr_artifact *artifacts, size_t count) {
  struct jobs jobs = {.artifact_count = count};
  char *problem = NULL;
  for (size_t i = 0; problem == NULL && i < count; i++) {
    problem = blame(artifacts[i].path, NULL, plan(&jobs, &artifacts[i]));
  }
  if (problem == NULL) run_jobs(&jobs);
  for (size_t i = 0; i < jobs.list.count; i++) {
    struct job *job = &jobs.list.items[i];
    for (size_t k = 0; k < job->result.parts.count; k++) {
      HR_PUSH(job->artifact->parts, job->result.parts.items[k]);
    }
    free(job->result.parts.items);
    free(job->entry);
    hr_keep_first(&problem, job->problem);
  }
  free(jobs.list.items);
  hr_index_clear(&jobs.seen_files);
  for (size_t i = 0; problem == NULL && i < count; i++) hr_artifact_index(&artifacts[i]);
  return problem;
}

// Fuzzes the dex reader and all that follows it. An input is a host, then a plugin, then a mapping.
// Checksums are not looked at, or no mutation would get far.
#include <stdlib.h>
#include <string.h>

#include "dex/load.h"
#include "dex/mapping.h"
#include "dex/report.h"
#include "dex/wording.h"

enum { ARTIFACTS = 2 };

// In memory of the exact size, so that a read past the end is caught. Returns the bytes used, or 0.
static size_t take_artifact(struct hr_artifact *artifact, const uint8_t *data, size_t size) {
  struct hr_dex probe;
  char *problem = hr_dex_open(&probe, data, size, 0);
  hr_dex_close(&probe);
  if (problem == NULL) {
    uint8_t *copy = memcpy(hr_zeroed(probe.size, 1), data, probe.size);
    problem = hr_artifact_add_dex(artifact, copy, probe.size, NULL);
    artifact->parts.items[0].storage = copy;
  }
  if (problem) {
    free(problem);
    return 0;
  }
  free(hr_dex_verify_checksum(&artifact->parts.items[0].dex));
  hr_artifact_index(artifact);
  return probe.size;
}

static void check(struct hr_artifact *artifacts) {
  struct hr_dex_findings findings = {0};
  struct hr_dex_report report = {.artifacts = artifacts, .artifact_count = ARTIFACTS};
  free(hr_dex_check(artifacts, ARTIFACTS, HR_BOTH_ORDERS, &findings));
  hr_dex_report_build(&report, &findings, &(struct hr_baseline){0});
  for (size_t i = 0; i < findings.list.count; i++)
    free(hr_finding_message(&findings.list.items[i]));
  hr_dex_report_free(&report);
  hr_dex_findings_free(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct hr_mapping mapping = {0};
  struct hr_artifact artifacts[ARTIFACTS] = {{.path = "host", .mapping = &mapping},
                                             {.path = "plugin"}};
  size_t host = take_artifact(&artifacts[0], data, size);
  size_t plugin = host ? take_artifact(&artifacts[1], data + host, size - host) : 0;
  if (plugin) {
    char *text = strndup((const char *)data + host + plugin, size - host - plugin);
    hr_mapping_parse(&mapping, text);
    check(artifacts);
    free(text);
  }
  hr_mapping_free(&mapping);
  for (size_t i = 0; i < ARTIFACTS; i++) hr_artifact_free(&artifacts[i]);
  return 0;
}

// The verdicts on a record: for each failure its cause, the proof, and what to do.
#pragma once

#include "explain/record.h"

typedef struct {
  hr_quote quote; // its text is the record's
  char *meaning;  // NULL where the next line's covers this one too
} hr_evidence;

typedef enum { HR_HELP_NO, HR_HELP_MAYBE, HR_HELP_YES } hr_help;

// What one of Headroom's rungs could free, judged from the map.
typedef struct {
  const char *rung;
  char label[64];
  uint64_t bytes;
} hr_gain;

typedef struct {
  const hr_process *process; // NULL only if the cause is none
  hr_fault cause;
  hr_faults candidates; // all that are still possible, `cause` among them
  bool certain;
  bool failed;     // a message tells of a failure, and not only a snapshot of a full limit
  bool fatal;      // the process died of it
  bool survived;   // thanks to Headroom
  bool shrunk;     // Headroom had made smaller the stack or the heap that ran out
  bool at_ceiling; // it filled all that 32 bits can address
  bool on_android;
  hr_runtime_kind runtime;
  const char *partial;      // the file that is cut off, or NULL
  const hr_sighting *first; // the first message that says most, or NULL
  uint64_t request;         // bytes, or 0
  size_t sequence;

  char *verdict;
  HR_LIST(hr_evidence) evidence;
  HR_LIST(char *) advice;
  char *command; // gathers what would decide, or NULL
  hr_help help;
  char *help_reason; // NULL if the cause is none
  HR_LIST(hr_gain) gains;
} hr_finding;

enum { HR_MOST_FINDINGS = 20 };

typedef struct {
  HR_LIST(hr_finding) findings; // at least one; the latest fatal failure is first
  size_t left_out;              // findings past HR_MOST_FINDINGS
} hr_explanation;

// Explains a finished record, which must outlive the result. Unless `pid` is 0, only that process.
hr_explanation hr_explain(const hr_record *record, uint32_t pid);
void hr_explanation_free(hr_explanation *explanation);

// The steps of hr_explain():

// Adds a finding, with its cause and evidence, for each failure of the process.
void hr_explain_process(hr_explanation *explanation, const hr_process *process);
// Adds a message and its meaning to the evidence.
void hr_finding_quote(hr_finding *finding, const hr_sighting *sighting);
// Fills in the verdict's sentence.
void hr_finding_word(hr_finding *finding);
// Fills in all that is below the evidence.
void hr_finding_advise(hr_finding *finding);
void hr_finding_free(hr_finding *finding);

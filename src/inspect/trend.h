// How a family's size has changed. The governor keeps it, at each birth and death, and inspectors
// of either word size read it. Times are whole seconds on the monotonic clock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HR_TREND_STEP = 10, HR_TREND_STEPS = 8 };

// Starts as all zeros.
typedef struct {
  uint32_t born, last_step;
  uint16_t members;
  uint16_t members_at[HR_TREND_STEPS]; // as each of the latest steps began
  // The present climb: it ends when a quarter of the members have gone.
  uint16_t highest, rises; // rises counts the seconds in which `highest` rose
  uint32_t climb_began, last_rise;
} hr_trend;

// Notes a change. Counts stop at 65,535.
void hr_trend_note(hr_trend *trend, uint32_t now, uint32_t members);

// The net change over the last minute, or over its life if that is shorter.
int32_t hr_trend_per_minute(const hr_trend *trend, uint32_t now);

// It has gained 100 members within the last 10 to 20 seconds.
bool hr_trend_is_storm(const hr_trend *trend, uint32_t now);

// It has 32 members or more, has reached a new high in 8 different seconds, and is not done.
bool hr_trend_only_grows(const hr_trend *trend, uint32_t now);

#include "inspect/trend.h"

enum { MINUTE = 60, STORM_GAIN = 100, LEAK_MEMBERS = 32, LEAK_RISES = 8 };

static uint16_t capped(uint32_t number) {
  return number < UINT16_MAX ? (uint16_t)number : UINT16_MAX;
}

void hr_trend_note(hr_trend *trend, uint32_t now, uint32_t members) {
  uint32_t step = now / HR_TREND_STEP;
  if (trend->born == 0) trend->born = now;
  for (uint32_t age = 0; age < step - trend->last_step && age < HR_TREND_STEPS; age++)
    trend->members_at[(step - age) % HR_TREND_STEPS] = trend->members;
  trend->last_step = step;
  trend->members = capped(members);

  if (trend->members < trend->highest - trend->highest / 4U) {
    trend->highest = trend->members;
    trend->rises = 0;
  } else if (trend->members > trend->highest) {
    trend->highest = trend->members;
    if (trend->rises == 0) trend->climb_began = now;
    if (trend->rises == 0 || now != trend->last_rise) trend->rises = capped(trend->rises + 1U);
    trend->last_rise = now;
  }
}

// The gain since the start of the step that lies `steps` before the present one.
static int32_t gain(const hr_trend *trend, uint32_t now, uint32_t steps) {
  uint32_t step = now / HR_TREND_STEP - steps;
  if ((int32_t)(step - trend->last_step) > 0) return 0;
  return trend->members - trend->members_at[step % HR_TREND_STEPS];
}

int32_t hr_trend_per_minute(const hr_trend *trend, uint32_t now) {
  uint32_t seconds = MINUTE + now % HR_TREND_STEP, age = now - trend->born;
  if (age < seconds) seconds = age > MINUTE ? age : MINUTE;
  int32_t change = gain(trend, now, MINUTE / HR_TREND_STEP);
  int32_t size = (int32_t)((uint32_t)(change < 0 ? -change : change) * MINUTE / seconds);
  return change < 0 ? -size : size;
}

bool hr_trend_is_storm(const hr_trend *trend, uint32_t now) {
  return gain(trend, now, 1) >= STORM_GAIN;
}

bool hr_trend_only_grows(const hr_trend *trend, uint32_t now) {
  uint32_t quiet = now - trend->last_rise, climb = trend->last_rise - trend->climb_began;
  return trend->members >= LEAK_MEMBERS && trend->rises >= LEAK_RISES &&
         (quiet <= MINUTE || quiet <= climb / 2);
}

#include "governor/park.h"

#include "governor/resize.h"
#include "governor/state.h"

enum { AWAKE, PARKED, CLAIMED, CLAIMED_AND_WOKEN };

hr_thread *hr_park(void) {
  hr_thread *self = hr_thread_self();
  if (self == NULL || self->parking != AWAKE) return NULL;
  self->parked_sp = (uintptr_t)__builtin_frame_address(0);
  atomic_store_explicit(&self->parking, PARKED, memory_order_release);
  if (self->regrow_when_parked && hr_try_enter(0)) {
    self->regrow_when_parked = false;
    if (!hr_governor.pressure) hr_regrow(self);
    hr_leave();
  }
  return self;
}

void hr_unpark(hr_thread *self) {
  if (self == NULL) return;
  for (int seen = PARKED; !atomic_compare_exchange_strong(&self->parking, &seen, AWAKE);
       seen = PARKED) {
    seen = CLAIMED;
    atomic_compare_exchange_strong(&self->parking, &seen, CLAIMED_AND_WOKEN);
    hr_futex_wait(&self->parking, CLAIMED_AND_WOKEN, HR_FOREVER);
  }
}

bool hr_park_claim(hr_thread *thread) {
  int expected = PARKED;
  return atomic_compare_exchange_strong(&thread->parking, &expected, CLAIMED);
}

void hr_park_release(hr_thread *thread) {
  if (atomic_exchange(&thread->parking, PARKED) == CLAIMED_AND_WOKEN) {
    hr_futex_wake(&thread->parking, 1);
  }
}

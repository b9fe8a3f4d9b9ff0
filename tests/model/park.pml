// A runtime's thread that parks while others trim and regrow its stack: src/governor/park.c,
// src/governor/resize.c and src/art/thread_layout.c. Each inline is named after its function.
//
// Checked: the owner never runs while guard and bounds disagree; no frame, its own or a signal
// handler's, is on a page that is closed or gone; and everyone can always finish, so that no
// wake-up is lost and nothing deadlocks.
//
// Assumed: memory is sequentially consistent; a system call that fails changes nothing; a handler
// fits in the margin; and no handler waits inside the steps that begin or end an overflow.
//
// FAULT plants one mistake, which the check must find.
#define NONE 0
#define TRIM_WITHOUT_CLAIM 1
#define WAKE_WITHOUT_ASKING 2
#define RELEASE_WITHOUT_WAKE 3
#define SLEEP_WITHOUT_COMPARING 4
#define HANDLER_PARKS_AGAIN 5
#define SELF_REGROWTH_KEEPS_CLAIM 6
#define MOVE_DURING_OVERFLOW 7
#define OLD_PAGE_STAYS_PROTECTED 8
#define TRIM_WITHOUT_MARGIN 9
#ifndef FAULT
#define FAULT NONE
#endif

mtype = { AWAKE, PARKED, CLAIMED, CLAIMED_AND_WOKEN };
mtype parking = AWAKE;
bool asleep;  // in the futex of hr_unpark
bool locked, pressure, regrow_when_parked, told;
byte parked_sp;

// Addresses are page numbers. From the bottom: the guard, ART's protected page at `limit`,
// stack_begin, and stack_end. Each set of pages is a bit mask.
#define HIGH 6
#define LOWEST_LIMIT 1
#define HIGHEST_LIMIT 3
#define MARGIN 2  // the protected page and ART's reserve, in which a handler's frame fits
#define PAGE(n) (1 << (n))
#define FROM(n) (PAGE(HIGH) - PAGE(n))
byte limit = LOWEST_LIMIT;
byte mapped = FROM(0), open = FROM(LOWEST_LIMIT);

// The art::Thread.
byte stack_begin, stack_end, stack_size;
bool has_peer;

// Where the owner is.
byte sp = HIGH - 1;
bool running, overflowing, in_handler;

#define AGREE (stack_size == HIGH - stack_begin && (mapped & PAGE(stack_begin - 1)) &&    \
  (overflowing -> stack_end == stack_begin && (open & FROM(stack_begin - 1)) == FROM(stack_begin - 1) \
               : stack_end == stack_begin + 1 && (open & FROM(stack_begin - 1)) == FROM(stack_begin) && \
                 sp >= stack_end))

// Any mprotect may fail.
inline protect(pages) {
  if
  :: d_step { open = open & ~(pages); ok = true }
  :: ok = false
  fi
}

inline unprotect(pages) {
  if
  :: d_step { open = open | (pages); ok = true }
  :: ok = false
  fi
}

inline hr_art_bounds_move(from, to) {
  protect(PAGE(to));
  if
  :: ok && from > to && FAULT != OLD_PAGE_STAYS_PROTECTED -> unprotect(PAGE(from))
  :: else
  fi;
  if
  :: ok -> stack_begin = to + 1; stack_size = HIGH - (to + 1); stack_end = to + 2
  :: else
  fi
}

#define HR_ART_BOUNDS_HOLD (has_peer && stack_begin == limit + 1 && \
  stack_size == HIGH - stack_begin && (stack_end == limit + 2 || FAULT == MOVE_DURING_OVERFLOW))

inline hr_stack_close_below(to) { protect(FROM(limit) & ~FROM(to)) }

inline hr_stack_cut(to) { d_step { limit = to; mapped = FROM(to - 1); open = open & mapped } }

inline hr_park_claim() {
  d_step {
    held = parking == PARKED;
    parking = (held -> CLAIMED : parking)
  }
}

inline hr_park_release() {
  d_step { ok = parking == CLAIMED_AND_WOKEN; parking = PARKED };
  if
  :: ok && FAULT != RELEASE_WITHOUT_WAKE -> asleep = false
  :: else
  fi
}

inline let_go() {
  if
  :: told && FAULT != TRIM_WITHOUT_CLAIM -> hr_park_release()
  :: else
  fi;
  d_step { held = false; ok = false; target = 0; before = 0 }
}

// A thread that has not read its bounds is trimmed as a native one is: see native.pml.
inline hold() {
  if
  :: !told -> held = true
  :: else ->
    if
    :: FAULT == TRIM_WITHOUT_CLAIM -> held = parking == PARKED
    :: else -> hr_park_claim()
    fi;
    if
    :: held && !HR_ART_BOUNDS_HOLD -> let_go()
    :: else
    fi
  fi
}

inline close_with_runtime() {
  hr_art_bounds_move(limit, target);
  if
  :: ok ->
    hr_stack_close_below(target);
    if
    :: !ok -> hr_art_bounds_move(target, limit); ok = false
    :: else
    fi
  :: else
  fi
}

// With nothing to cut, this is hr_examine.
inline hr_trim() {
  hold();
  if
  :: held ->
    select(target : LOWEST_LIMIT .. HIGHEST_LIMIT);
    if
    :: target > limit && (!told || target + MARGIN <= parked_sp || FAULT == TRIM_WITHOUT_MARGIN) ->
      if
      :: told -> close_with_runtime()
      :: else -> hr_stack_close_below(target)
      fi;
      if
      :: ok -> hr_stack_cut(target)
      :: else
      fi
    :: else
    fi;
    let_go()
  :: else
  fi
}

inline grow_to() {
  before = limit;
  mapped = FROM(target - 1);
  open = open | (FROM(target) & ~FROM(limit));
  limit = target;
  if
  :: told ->
    hr_art_bounds_move(before, target);
    if
    :: !ok ->
      hr_stack_close_below(before);
      if
      :: ok -> hr_stack_cut(before)
      :: else
      fi
    :: else
    fi
  :: else
  fi
}

inline hr_regrow(by_itself) {
  if
  :: limit > LOWEST_LIMIT ->
    hold();
    if
    :: held ->
      select(target : LOWEST_LIMIT .. HIGHEST_LIMIT);  // as far as the range is free
      if
      :: target < limit -> grow_to()
      :: else
      fi;
      if
      :: by_itself && FAULT == SELF_REGROWTH_KEEPS_CLAIM
      :: else -> let_go()
      fi
    :: else -> regrow_when_parked = true
    fi
  :: else
  fi
}

inline hr_park(depth) {
  if
  :: parking == AWAKE || FAULT == HANDLER_PARKS_AGAIN ->
    parked_sp = depth;
    parking = PARKED;
    parked = true;
    if
    :: regrow_when_parked ->
      if
      :: atomic { !locked -> locked = true };
        regrow_when_parked = false;
        if
        :: !pressure -> hr_regrow(true)
        :: else
        fi;
        locked = false
      :: else
      fi
    :: else
    fi
  :: else
  fi
}

inline hr_unpark() {
  do
  :: atomic { parking == PARKED || FAULT == WAKE_WITHOUT_ASKING -> parking = AWAKE }; break
  :: else ->
    assert(parking != AWAKE);  // or this loop would spin for ever
    parking = (parking == CLAIMED -> CLAIMED_AND_WOKEN : parking);
    asleep = parking == CLAIMED_AND_WOKEN || FAULT == SLEEP_WITHOUT_COMPARING;
    !asleep
  od
}

// The wrapper of syscall(). The wait itself may end at any time.
inline wait(depth) {
  hr_park(depth);
  if
  :: parked -> hr_unpark(); parked = false
  :: else
  fi
}

#define LOCALS bool parked, held, ok; byte target, before

inline wait_while_running() {
  running = false;
  wait(sp);
  running = true
}

active proctype owner() provided (!in_handler) {
  LOCALS;
  byte told_limit;
  atomic { !locked -> told = true; told_limit = limit };  // hr_thread_tell_bounds
  wait(sp);
  d_step { stack_begin = told_limit + 1; stack_end = told_limit + 2; stack_size = HIGH - stack_begin };
  d_step { open = open & ~PAGE(told_limit); told_limit = 0 };
  d_step { has_peer = true; running = true };
  do
  :: d_step { sp > stack_end -> sp-- }
  :: d_step { sp < HIGH - 1 -> sp++ }
  :: wait_while_running()
  :: // To build a StackOverflowError, ART lends itself its reserve and its protected page.
    d_step { overflowing = true; stack_end = stack_begin; open = open | PAGE(stack_begin - 1) };
    wait_while_running();
    d_step { overflowing = false; stack_end = stack_begin + 1; open = open & ~PAGE(stack_begin - 1) }
  :: break
  od;
  atomic { running = false; has_peer = false };
  wait(sp)
}

// It interrupts the owner anywhere, any number of times, and cuts a sleep short.
active proctype signal_handler() {
  LOCALS;
  do
  :: d_step { in_handler = true; asleep = false };
    if
    :: wait(sp - 1)
    :: atomic { !locked -> locked = true }; hr_regrow(true); locked = false  // as in a munmap
    fi;
    in_handler = false
  :: break
  od
}

// It stands for all other threads, which the governor's lock takes one at a time.
active proctype trimmer() {
  bool held, ok;
  byte target, before;
  do
  :: atomic { !locked -> locked = true };
    if
    :: pressure = true; hr_trim()
    :: pressure = false; hr_regrow(false)
    fi;
    locked = false
  :: break
  od
}

#define FRAMES FROM(sp - in_handler)

active proctype monitor() {
  bool guard_and_bounds_agree, frames_are_open;
end:
  if
  :: atomic { running && !in_handler && !AGREE -> assert(guard_and_bounds_agree) }
  :: atomic { (open & FRAMES) != FRAMES -> assert(frames_are_open) }
  fi
}

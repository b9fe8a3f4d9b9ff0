// A native thread, which nothing holds, while its stack is trimmed: close_native() in
// src/governor/resize.c.
//
// Checked: nothing is unmapped that the thread has touched, or that holds a frame from before the
// line was closed; and a trim that is given up leaves the whole stack open. A thread that goes below
// the line once it is closed overflows, as it would after the trim.
#define NONE 0
#define NO_SECOND_LOOK_AT_SP 1
#define NO_SECOND_LOOK_AT_PAGES 2
#define NO_REOPEN 3
#ifndef FAULT
#define FAULT NONE
#endif

// Each of these is about the part of the stack below the line.
bool closed, unmapped, touched, sp_below, has_frame;
bool waiting;

active proctype owner() {
  do
  :: waiting = true; waiting = false
  :: d_step { !sp_below -> sp_below = true; has_frame = !closed }  // a large frame, not yet touched
  :: d_step { sp_below && !closed -> touched = true }
  :: d_step { sp_below = false; has_frame = false }  // a return, or a switch to a coroutine above
  :: break
  od
}

active proctype trimmer() {
  bool cut;
  if
  :: waiting && !sp_below && !touched ->  // hold() and note_use()
    closed = true;
    cut = (waiting && !sp_below) || FAULT == NO_SECOND_LOOK_AT_SP;
    cut = cut && (!touched || FAULT == NO_SECOND_LOOK_AT_PAGES);
    if
    :: cut -> unmapped = true
    :: else -> closed = FAULT == NO_REOPEN
    fi;
    assert(!(unmapped && touched));
    assert(!(unmapped && has_frame));
    assert(closed == unmapped)
  :: else
  fi
}

// What ART's ahead-of-time compiler inlines, after compiler/optimizing/inliner.cc in Android 9
// to 14.
#pragma once

#include "dex/artifact.h"

// The first version of Android whose compiler inlines a call and keeps a frame for it.
enum hr_since {
  HR_SINCE_8 = 8,   // from the same dex file
  HR_SINCE_13 = 13, // from any dex file of the artifact
  HR_SINCE_14 = 14, // with a try block too
  HR_NEVER = 255,
};

// How the compiler knows which method a call reaches, the most certain first.
enum hr_route {
  HR_ROUTE_DIRECT,
  HR_ROUTE_INHERITED,     // the call names a subclass
  HR_ROUTE_DEVIRTUALISED, // the receiver's class is known exactly
  HR_ROUTE_INLINE_CACHE,  // a profile says which class the receiver had
};

// Whether an inlined copy of a method can show in a stack walk. Only then is it looked up by name,
// and only that can abort.
enum hr_frame_use {
  HR_FRAME_UNUSED = 1,
  HR_FRAME_LOADS_OWN_CLASS, // which its caller has done already, unless that is a subclass
  HR_FRAME_ONLY_THROWS,     // on its way to a `throw`, which keeps it out of try blocks until 14
  HR_FRAME_USED,            // it calls, throws, allocates, loads a constant or loops
};

// Whether some version inlines the method at all.
bool hr_is_inlinable(const struct hr_member *method);

// For a call in the dex file `from`.
enum hr_since hr_inlined_since(const struct hr_member *method, const struct hr_part *from);

// For a method that is inlinable.
enum hr_frame_use hr_frame_use(struct hr_member *method);

// Whether a method asks the runtime for a string or a class, by its number in the dex file.
bool hr_loads_constant(const struct hr_member *method);

// Whether a method is compiled ahead of time: class initialisers are not.
bool hr_is_compiled(struct hr_dex_member method);

// Whether a method has few enough registers to take inlined frames.
bool hr_takes_frames(struct hr_dex_code code);

// A program that links with Headroom, as a user's would, and needs it.
#include <headroom.h>

#include "../support/crowd.h"

int main(void) {
  static crowd people;
  CHECK(headroom_install() == 0);
  leave_room(100 * MB);
  printf("threads=%zu\n", crowd_add(&people, 300, just_park));
  return 0;
}

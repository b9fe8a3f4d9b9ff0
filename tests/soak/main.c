// The soak on glibc. Each line of input, "SEED MILLISECONDS", asks for one round. At the end of
// input it exits in the midst of another.
#include "soak.h"

int main(void) {
  round_prepare();
  for (char line[64], *rest = NULL; fgets(line, sizeof line, stdin) != NULL;) {
    round_begin((unsigned)strtoul(line, &rest, 10));
    usleep((useconds_t)strtoul(rest, NULL, 10) * 1000);
    round_end();
    round_report();
  }
  round_begin(0);
  usleep(200000);
  return 0;
}

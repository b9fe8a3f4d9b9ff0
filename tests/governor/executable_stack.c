// A library that runs code on its caller's stack, from its constructor on.
typedef int routine(void);

int run_on_stack(void) {
  volatile unsigned char code[] = {0xb8, 42, 0, 0, 0, 0xc3}; // x86: mov $42, %eax; ret
  routine *volatile call = (routine *)(void *)code;
  return call() + code[2];
}

__attribute__((constructor)) static void run_at_load(void) { run_on_stack(); }

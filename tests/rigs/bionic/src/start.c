// The start files: what every Android library, and with -DPROGRAM every program, is linked with.

// Names the oldest Android that the file is for.
__asm__(
    ".pushsection .note.android.ident, \"a\", %note\n .balign 4\n"
    ".long 8, 4, 1\n .asciz \"Android\"\n .long 21\n .popsection");

__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;

#ifdef PROGRAM
int main(int, char **);
void __libc_init(void *arguments, void *unused, int (*main)(int, char **), void *constructors);

__attribute__((used)) static void start(void *arguments) {
  static void *no_constructors[8]; // the linker has run them
  __libc_init(arguments, 0, main, no_constructors);
}

__asm__(
    ".text\n .globl _start\n .type _start, %function\n _start:\n"
#if defined(__aarch64__)
    "mov x0, sp\n b start"
#elif defined(__arm__)
    "mov r0, sp\n b start"
#elif defined(__i386__)
    "mov %esp, %eax\n and $-16, %esp\n sub $12, %esp\n push %eax\n call start"
#else
    "mov %rsp, %rdi\n and $-16, %rsp\n call start"
#endif
);
#endif

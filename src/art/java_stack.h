// The Java stack of the thread that is starting another.
#pragma once

// Its innermost frames, one a line, in at most HR_JAVA_STACK_SIZE bytes from malloc; or NULL. The
// caller is in native code.
char *hr_java_stack(void);

#pragma once
#include <asm/unistd.h>
#include <bits/syscall_names.h> // written by sysroot.sh

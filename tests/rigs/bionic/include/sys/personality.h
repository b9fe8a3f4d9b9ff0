#pragma once
#include <linux/personality.h>

int personality(unsigned);

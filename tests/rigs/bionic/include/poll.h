#pragma once
#include <linux/poll.h>

typedef unsigned nfds_t;

int poll(struct pollfd *, nfds_t, int);

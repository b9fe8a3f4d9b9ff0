// Learns ART's thread layout at once, for a governor that is installed after ART has started.
#pragma once

// Attaches two short-lived threads of different sizes to the VM of art/java.h, unless the layout is
// decided. Returns why Java threads cannot be governed, or NULL. It changes nothing else.
const char *hr_art_probe(void);

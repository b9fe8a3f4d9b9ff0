// The parts of the HTML page.
#pragma once

#include "cli/explain/print.h"

extern const char hr_page_style[];

// Writes `before`, then `text` so that it stays text in an element or an attribute, then `after`.
void hr_page_text(FILE *out, const char *before, const char *text, const char *after);

// The pictures, in SVG. Each kind of use has a colour and a texture, which hr_page_textures()
// defines.
void hr_page_textures(FILE *out);
void hr_page_swatch(FILE *out, const char *key);
void hr_page_draw_map(FILE *out, const hr_process *process);
void hr_page_draw_waits(FILE *out, const hr_thread_dump *dump);
void hr_page_draw_timeline(FILE *out, const hr_process *process);

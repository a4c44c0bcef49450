/* Users' text, made safe to put in a terminal, JSON, HTML, XML, SVG or CSV. */
#pragma once

#include "base/arena.h"

/* ombra_escape() into an arena. If memory runs out it records that and returns "", so a writer can go on and
 * ask context_alive() once, at its end. */
const char *escape(Arena *arena, ombra_text_style style, const char *text);

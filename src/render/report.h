/* What a finished frame tells its caller. */
#pragma once

#include "render/renderer.h"

bool write_report(const Renderer *renderer, const Frame *frame, double seconds, ombra_frame_report *report);

void warn_if_nothing_in_view(const Renderer *renderer, const Frame *frame);

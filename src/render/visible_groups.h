/* An occlusion query: which groups pass the camera's depth test, in a small view of the whole frame. */
#pragma once

#include "scene/pose.h"
#include "simd/dispatch.h"

/* Sets the bit of each such group's leader, among those that can cast a modulated shadow. */
typedef bool FindVisibleGroups(Arena *scratch, const Pose *pose, uint64_t *visible);
DECLARE_VARIANTS(FindVisibleGroups, find_visible_groups);

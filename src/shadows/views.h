/* The views that each kind of shadow is drawn from, and where on screen it can fall. */
#pragma once

#include "shadows/plan.h"

/* For a light that never changes, they depend on nothing but its casters. */
MapViews whole_scene_views(const Pose *pose, const Shadow *shadow);

MapViews group_views(const Pose *pose, const Shadow *shadow);

/* The distance along a view's axis before which there is no part of the group. */
double group_start(const Group *group, const View *view);

/* The pixels of whatever lies in a single map's view, from `start` on. */
Rect shadow_on_screen(const ShadowStage *stage, const Light *light, const View *view, double start);

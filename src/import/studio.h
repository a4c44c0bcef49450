/* The studio that a bare model is shown in. It is ordinary settings, which --set changes as it does any. */
#pragma once

#include "import/scene_file_tree.h"
#include "scene/scene.h"

typedef struct Studio {
    const char *path;
    ombra_studio_desc options; /* but for the two angles */
    double azimuth, elevation;
    int frame; /* of the turntable */

    /* What studio_measure() learns from a first build. */
    Box bounds;
    double brightness;
} Studio;

/* Checks the options, and copies them into `arena`. */
bool studio_start(Studio *studio, Arena *arena, const char *path, const ombra_studio_desc *options);

/* Whether any differs from its default. */
bool studio_options_given(const ombra_studio_desc *options);

bool studio_add(const Studio *studio, SettingTree *tree);

/* The sky and the sun alone, for a camera at these angles. */
bool studio_add_lighting(SettingTree *tree, double azimuth, double elevation, double brightness);

/* Sizes the ground, and matches the lighting to the file's own lights. */
bool studio_measure(Studio *studio, const Scene *scene, Context *context);

/* How two images differ, pixel by pixel and to the eye. */
#pragma once

#include "formats/image.h"

/* As ombra_compare(). The heat map's pixels come from memory_allocate(). */
bool compare_images(Context *context, const Image *a, const Image *b, const ombra_compare_desc *desc,
                    ombra_comparison *result, Image *heat_map);

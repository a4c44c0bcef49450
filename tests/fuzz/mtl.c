#include "import/mtl.h"

#include "mesh_file.h"

/* The material in use is the first that the input defines. */
static Span first_name(Span text)
{
    while (span_size(text)) {
        Span line = span_take_line(&text);
        if (span_is(span_take_word(&line), "newmtl"))
            return span_name(line);
    }
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = fuzz_begin();
    ModelSource source = {.arena = &arena, .path = FUZZ_MODEL_PATH};
    Stream stream = stream_of_bytes(arena.context, "a.mtl", (Bytes){data, size});
    Numbering names = numbering_start(&arena);
    Material material = material_default();
    MaterialSet set = {&names, &material, &(bool){false}, image_files_start(&source)};
    bool ok = numbering_add(&names, first_name((Span){stream.at, stream.end}), &(uint32_t){0}) &&
              mtl_read(&set, "a.mtl", &stream);
    fuzz_require(material.roughness >= 0 && material.roughness <= 1 && material.opacity >= 0 &&
                 material.opacity <= 1);
    fuzz_require(isfinite(material.emissive.x + material.specular_color.x + material.ior));
    buffer_free(&set.images.textures);
    fuzz_end(&arena, ok);
    return 0;
}

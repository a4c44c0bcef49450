#include <string.h>
#include <unistd.h>

#include "support/images.h"
#include "support/test.h"

TEST(an_image_is_written_encoded_read_and_freed)
{
    Context *context = test_context();
    Image image = patchy_image(40, 30, 4), read;
    const char *path = test_path("new/folder/a.PNG");
    Bytes file;
    CHECK(ombra_image_write(context, path, &image, NULL) && file_read(test_arena(), path, &file));

    size_t memory = context->memory_used;
    ombra_bytes encoded;
    CHECK(ombra_image_encode(context, &image, OMBRA_FORMAT_PNG, &encoded, NULL));
    CHECK(encoded.size == file.size && memcmp(encoded.data, file.data, file.size) == 0);
    CHECK(ombra_image_read(context, path, &read, NULL) && same_image(&image, &read));
    ombra_image_free(context, &read);
    ombra_image_free(context, &read);
    ombra_bytes_free(context, &encoded);
    CHECK_EQUAL(context->memory_used, memory);
}

static void check_not_written(const char *name, Image image, const char *cause)
{
    ombra_error error;
    CHECK(!ombra_image_write(test_context(), test_path(name), &image, &error));
    CHECK_CONTAINS(error.message, name);
    CHECK_CONTAINS(error.message, cause);
    CHECK(access(test_path(name), F_OK) != 0);
}

TEST(an_image_that_does_not_suit_its_format_writes_nothing)
{
    Image bytes = random_image(2, 2, 3, OMBRA_U8), floats = random_image(2, 2, 3, OMBRA_F32);
    check_not_written("a.jpg", bytes, ".png, .pfm or .hdr");
    check_not_written("a.png", floats, "8-bit");
    check_not_written("a.hdr", bytes, "floating-point");
    check_not_written("a.pfm", (Image){0}, "no pixels");
    check_not_written("a.png", (Image){0, 2, 3, OMBRA_U8, bytes.pixels}, "0x2");
    check_not_written("a.png", (Image){1, 1, 5, OMBRA_U8, bytes.pixels}, "1 to 4 channels");
}

TEST(an_unreadable_image_is_an_error_and_never_a_pass)
{
    static const char *const CASES[][2] = {{"", "is empty"},
                                           {"GIF89a", "not a PNG, JPEG"},
                                           {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *path = test_write_text("bad.png", CASES[i][0]);
        ombra_comparison result = {.passed = true};
        ombra_error error;
        Image image;
        CHECK(!ombra_image_read(test_context(), path, &image, &error) && !image.pixels);
        CHECK_CONTAINS(error.message, CASES[i][1]);
        CHECK(!ombra_compare_files(test_context(), path, path, NULL, &result, &image, &error));
        CHECK(!result.passed && !image.pixels);
        CHECK_CONTAINS(error.message, "bad.png: ");
    }
}

TEST(encoding_and_comparing_files_survive_any_memory_limit)
{
    Context *context = test_context();
    Image a = patchy_image(200, 150, 3), b = patchy_image(200, 150, 3), map;
    const char *path_a = test_path("a.png"), *path_b = test_path("b.png");
    size_t limit = context->desc.max_memory, memory = context->memory_used, failures = 0;
    ombra_comparison result = {0};
    ombra_error error;
    for (context->desc.max_memory = memory;; context->desc.max_memory += 30000, failures++) {
        if (ombra_image_write(context, path_a, &a, &error) &&
            ombra_image_write(context, path_b, &b, &error) &&
            ombra_compare_files(context, path_a, path_b, &(ombra_compare_desc){.flip = true}, &result, &map,
                                &error))
            break;
        CHECK_EQUAL(error.status, OMBRA_OUT_OF_MEMORY);
        CHECK_EQUAL(context->memory_used, memory);
    }
    ombra_image_free(context, &map);
    context->desc.max_memory = limit;
    CHECK(failures > 10 && result.different_pixels > 0 && !result.passed);
}

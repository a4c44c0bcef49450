#include "cli/fixtures.h"
#include "formats/json.h"

TEST(compare_says_how_two_images_differ)
{
    write_grey_image("a.png", 64, 64, 128);
    write_grey_image("b.png", 64, 64, 148);
    write_grey_image("small.png", 1, 1, 128);
    RUN(0, "equal", "ombra compare a.png a.png");
    RUN(1, "4096 of 4096 pixels differ; the largest difference is 20",
        "ombra compare a.png b.png --diff d/d.png");
    CHECK_EQUAL(read_image("d/d.png").width, 64);
    RUN(0, "within tolerance", "ombra compare a.png b.png --tolerance 20");
    RUN(1, NULL, "ombra compare a.png b.png --tolerance 19 --max-pixels 4095");
    RUN(0, NULL, "ombra compare a.png b.png --max-pixels 4096");
    RUN(1, "1x1 against 64x64", "ombra compare small.png a.png --diff e.png");
    CHECK_EQUAL(json_at(RUN(1, NULL, "ombra compare a.png small.png --json"), "size_b.0")->number, 1);
    RUN(0, "FLIP 0.24", "ombra compare a.png b.png --flip 0.25");
    Run run = RUN(1, NULL, "ombra compare a.png b.png --flip 0.1 --json");
    CHECK(!json_at(run, "equal")->boolean);
    CHECK_EQUAL(json_at(run, "different_pixels")->number, 4096);
    CHECK_EQUAL(json_at(run, "max_difference")->number, 20);
    CHECK_NEAR(json_at(run, "flip_mean")->number, 0.240963, 1e-4);
}

TEST(compare_refuses_what_it_cannot_judge)
{
    write_grey_image("a.png", 4, 4, 128);
    test_write_text("bad.png", "\x89PNG");
    RUN(2, "bad.png", "ombra compare bad.png bad.png");
    RUN(2, "none.png", "ombra compare a.png none.png");
    RUN(2, "none: no such file or folder", "ombra compare . none");
    RUN(2, "two images or two folders", "ombra compare . a.png");
    RUN(2, "would overwrite", "ombra compare a.png a.png --diff ./a.png");
    RUN(2, "for two folders", "ombra compare a.png a.png --junit j.xml");
}

TEST(folders_are_compared_by_file_name)
{
    write_grey_image("a/same.png", 4, 4, 1);
    write_grey_image("b/same.png", 4, 4, 1);
    RUN(0, "1 passed, 0 failed", "ombra compare a b");
    write_grey_image("a/deep/x.png", 4, 4, 1);
    write_grey_image("b/deep/x.png", 4, 4, 3);
    RUN(0, "2 passed", "ombra compare a b --tolerance 2");
    write_grey_image("a/new.png", 4, 4, 1);
    write_grey_image("b/old.png", 4, 4, 1);
    Run run = RUN(1, "1 passed, 3 failed", "ombra compare a b --diff d");
    CHECK_CONTAINS(run.out, "b/new.png is missing");
    CHECK_CONTAINS(run.out, "b/old.png is an orphan");
    CHECK_EQUAL(read_image("d/deep/x.png.diff.png").width, 4);
    CHECK_EQUAL(json_at(RUN(1, NULL, "ombra compare a b --json"), "cases.0.max_difference")->number, 2);
    RUN(2, "a/same.png", "echo > a/same.png && ombra compare a b");
    RUN(1, "no images", "mkdir e f && ombra compare e f");
}

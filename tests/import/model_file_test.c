/* Which files a model may read. */
#include "import/model_file.h"

#include <string.h>

#include "support/test.h"

/* Each file holds its own path. */
static ModelSource make_folders(void)
{
    Run run = test_shell(
        "mkdir -p model/Maps model-2 library && for f in model/Maps/Wood.png model/near.png model/twin.png "
        "model/TWIN.png model-2/secret.png secret.png library/shared.png; do printf %%s $f > $f; done && "
        "ln -s ../secret.png model/out.png && ln -s Maps/Wood.png model/in.png && ln -s .. model/up && "
        "ln -s model alias && ln -s loop.png model/loop.png && mkfifo model/pipe.png");
    CHECK_EQUAL(run.status, 0);
    return (ModelSource){.arena = test_arena(), .path = test_path("alias/a.obj")};
}

/* The file's text, "missing", or the error. */
static const char *read_named(const ModelSource *source, const char *name, Need need)
{
    Bytes bytes;
    if (!model_read_named(source, test_arena(), name, need, &bytes))
        return test_failure();
    return bytes.data ? (const char *)bytes.data : "missing";
}

TEST(model_file_names_as_exporters_leave_them)
{
    ModelSource source = make_folders();
    const char *const names[] = {"Maps/Wood.png",
                                 ".\\Maps\\Wood.png",
                                 "maps//WOOD.PNG",
                                 "in.png",
                                 "../model/Maps/Wood.png",
                                 "C:\\Users\\artist\\maps\\wood.png",
                                 "../../elsewhere/Maps/Wood.png",
                                 test_path("model/Maps/Wood.png")};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK(strcmp(read_named(&source, names[i], FILE_REQUIRED), "model/Maps/Wood.png") == 0);
    CHECK(strcmp(read_named(&source, "/no-such-folder/near.png", FILE_REQUIRED), "model/near.png") == 0);
    CHECK(strcmp(read_named(&source, "TWIN.png", FILE_REQUIRED), "model/TWIN.png") == 0);
    CHECK_CONTAINS(read_named(&source, "Twin.png", FILE_OPTIONAL), "differ only in letter case");
}

TEST(model_file_outside_its_folder_needs_allow)
{
    ModelSource source = make_folders();
    const char *const names[] = {
        "../secret.png", "..\\SECRET.png",        "Maps/../../secret.png", "out.png",
        "up/secret.png", "../model-2/secret.png", test_path("secret.png"), "../library/shared.png"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK_CONTAINS(read_named(&source, names[i], FILE_OPTIONAL), "outside the model's folder; --allow");
    const char *const allowed[] = {test_path("absent"), test_path("library/")};
    source.allowed_folders = allowed;
    source.allowed_count = COUNT_OF(allowed);
    CHECK(strcmp(read_named(&source, "../library/shared.png", FILE_REQUIRED), "library/shared.png") == 0);
    CHECK(strcmp(read_named(&source, "D:\\art\\shared.png", FILE_REQUIRED), "library/shared.png") == 0);
    CHECK_CONTAINS(read_named(&source, "../secret.png", FILE_REQUIRED), "--allow");
}

TEST(model_file_that_is_missing_or_no_file)
{
    ModelSource source = make_folders();
    Buffer files = {.context = test_context()};
    source.files_read = &files;
    CHECK(strcmp(read_named(&source, "lost.png", FILE_OPTIONAL), "missing") == 0);
    CHECK_CONTAINS(test_warnings(), "a.obj: cannot find \"lost.png\"");
    CHECK_CONTAINS(*(const char **)files.data, "alias/lost.png");
    CHECK_CONTAINS(read_named(&source, "C:\\art\\lost.png", FILE_REQUIRED), "--allow");
    CHECK_CONTAINS(read_named(&source, "pipe.png", FILE_OPTIONAL), "not a regular file");
    const char *const names[] = {"", "Maps", "loop.png", "near.png/x",
                                 arena_print(test_arena(), "%05000d", 0)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK_CONTAINS(read_named(&source, names[i], FILE_REQUIRED), "cannot find");
    buffer_free(&files);
}

TEST(model_file_of_no_known_kind)
{
    CHECK(is_model_path("a/b.GLB") && !is_model_path("a.glb/b.fbx"));
    Model model;
    CHECK(!model_read(&(ModelSource){.arena = test_arena(), .path = test_write_text("a.fbx", "")}, &model));
    CHECK_CONTAINS(test_failure(), "a.fbx: not a model file");
    const char *pointer = test_write_text("a.glb", "version https://git-lfs.github.com/spec/v1\n");
    CHECK(!model_read(&(ModelSource){.arena = test_arena(), .path = pointer}, &model));
    CHECK_CONTAINS(test_failure(), "Git LFS pointer");
}

#include "support/test.h"

TEST(every_scene_matches_its_golden)
{
    Run run = test_shell("failures=$PWD; cd \"$ROOT\" && ombra check scenes golden -o \"$failures\"");
    if (run.status != 0)
        FAIL("ombra check scenes golden:\n%s%s", run.out, run.err);
}

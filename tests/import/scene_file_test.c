#include <string.h>

#include "scene/settings.h"
#include "support/posed.h"

TEST(an_empty_scene_has_the_defaults_and_the_studios_light)
{
    posed_parse("\xef\xbb\xbf// nothing\r\n{'$schema': 'x', /* at all */ 'version': 1,}");
    Pose pose = posed_at(0);
    CHECK(pose.output.width == 1280 && pose.output.height == 720 && pose.output.antialias == ANTIALIAS_EDGES);
    CHECK(pose.camera.fov == 45 && pose.camera.near > 0 && pose.exposure.value == 1 &&
          pose.exposure.pre_exposure == 0);
    CHECK(pose.shadows.per_object && pose.shadows.min_resolution == 32 && pose.shadows.fade_resolution == 64);
    CHECK(pose.shadows.fade_exponent == 0.25 && pose.shadows.texels_per_pixel == 1.27324);
    CHECK(pose.sky.present && pose.sky.ambient_occlusion && pose.light_count == 1 &&
          pose.lights[0].direction.y < 0);
    CHECK(box_is_empty(pose.bounds));
    posed_set("lights.lamp.type=spot");
    pose = posed_at(0);
    CHECK(!pose.sky.present && pose.light_count == 1);
    const Light *lamp = pose.lights;
    CHECK(lamp->outer_angle == 45 && lamp->radius == 0 && lamp->source_size == 0.1 &&
          lamp->shadow_resolution == 2048);
    CHECK(lamp->cast_shadows && lamp->shadow_falloff_exponent == 2 && lamp->mod_shadow_fadeout_exponent == 3);
}

TEST(names_of_settings_and_words_ignore_case)
{
    posed_parse("{'OUTPUT': {'ToneMap': 'ACES', 'background': 'Transparent'}, 'exposure': {'value': 'AUTO'},"
                " 'lights': {'a': {'Shadow_Technique': 'Volume', 'cast_shadows': 0, 'color': '#FF8000', "
                "'direction': [0, 3, 4]}, 'A': {}}}");
    Pose pose = posed_at(0);
    CHECK(pose.output.tonemap == TONEMAP_ACES && pose.output.background == BACKGROUND_TRANSPARENT &&
          pose.exposure.automatic);
    CHECK(pose.light_count == 2 && pose.lights[0].shadow_technique == TECHNIQUE_VOLUME &&
          !pose.lights[0].cast_shadows);
    CHECK_VECTOR(pose.lights[0].color, 1, 0.2158605, 0, 1e-6);
    CHECK_VECTOR(pose.lights[0].direction, 0, 0.6, 0.8, 1e-15);
}

TEST(the_tables_material_defaults_are_those_of_material_default)
{
    Material usual = material_default(), table = {0};
    const Setting *section = setting_member(&SCENE_SETTINGS, "materials");
    CHECK(settings_initialize(test_arena(), section, &table));
    const Setting *const sections[] = {section, setting_member(section, "subsurface")};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        for (const Setting *member = sections[i]->members; member->name; member++) {
            size_t size =
                member->type == SETTING_SWITCH ? sizeof(bool) : (size_t)member->count * sizeof(float);
            if (memcmp((char *)&usual + member->offset, (char *)&table + member->offset, size) != 0)
                FAIL("%s", member->name);
        }
}

static const char *const WRONG[][2] = {
    {"[]", "scene.json:1:1: expected a JSON object"},
    {"{\n 'lights': {\n  'sun': {'colour': 1}}}",
     "scene.json:3:11: lights.sun: unknown setting 'colour'; the nearest is 'color'"},
    {"{'materials': {'m': {'color': 1}}}", "the nearest is 'base_color'"},
    {"{'sky': {},\n 'SKY': {}}", "scene.json:2:2: sky: repeated key; it is also on line 1"},
    {"{'lights': {'a': {}, 'a': {}}}", "lights.a: repeated key"},
    {"{'lights': {'a.b': 3}}", "lights['a.b']: expected a JSON object of settings, found 3"},
    {"{'lights': {'a': {'type': 'spott'}}}",
     "expected 'directional', 'point' or 'spot', found the text 'spott'"},
    {"{'lights': {'a': {'direction': [0, 0, 0]}}}", "direction: it cannot be zero"},
    {"{'lights': {'a': {'inner_angle': 50}}}", "50 is more than outer_angle"},
    {"{'lights': {'a': {'color': '#12345g'}}}", "'#rrggbb'"},
    {"{'lights': {'a': {'color': [1, -1, 1]}}}", "1:32: lights.a.color: expected a colour"},
    {"{'lights': {'a': {'intensity': 1e13}}}", "the limits are 0 and 1e+12"},
    {"{'lights': {'a': {'type': 'point', 'shadow_mode': 'modulate'}}}", "needs a 'radius'"},
    {"{'lights': {'a': {'mobility': 'stationary', 'intensity': {'keys': [[0, 1], [1, 2]]}}}}",
     "cannot be animated"},
    {"{'lights': {'a': {'intensity': {'keys': [[1, 1], [0, 2]]}}}}", "in order of time, but 0 follows 1"},
    {"{'lights': {'a': {'intensity': {'keys': [1, 2]}}}}", "a key is [time, value]"},
    {"{'lights': {'a': {'intensity': {'keys': []}}}}", "or {'keys': [[time, value], ...]}"},
    {"{'lights': {'a': {'intensity': {'keys': [[0, -1]]}}}}", "a number from 0 up, found -1"},
    {"{'lights': {'a': {'cascades': {'keys': [[0, 1]]}}}}", "expected a whole number from 1 to 8"},
    {"{'lights': {'a': {'cast_shadows': 'yes'}}}", "expected true or false"},
    {"{'output': {'size': [16385, 1]}}", "two whole numbers from 1 to 16384, found 16385"},
    {"{'output': {'size': [1.5, 1]}}", "found 1.5"},
    {"{'camera': {'position': [1, 2]}}", "expected three numbers, found a list of 2"},
    {"{'camera': {'position': [1, 2, 3], 'target': [1, 2, 3]}}", "the same as the target"},
    {"{'camera': {'fov': 40, 'ortho_height': 2}}", "give either this or 'fov', not both"},
    {"{'camera': {'from': 'a'}, 'objects': {'a': {'shape': 'box'}}}", "has no cameras"},
    {"{'shadows': {'max_resolution': 16}}", "min_resolution (32) is above max_resolution (16)"},
    {"{'sky': {'image': 'gone.hdr'}}", "sky.image: /"},
    {"{'objects': {'a': {'file': 'gone.glb'}}}", "gone.glb: No such file"},
    {"{'objects': {'a': {'shape': 'box', 'size': [1, 2]}}}", "only a plane takes two"},
    {"{'objects': {'a': {'shape': 'box', 'animation': 0}}}", "has no clips"},
    {"{'objects': {'hero': {'shape': 'box'}, 'heor': {'scale': 2}}}", "nearest other object is 'hero'"},
    {"{'materials': {'clay': {}}, 'objects': {'a': {'shape': 'box', 'material': 'Clay'}}}",
     "unknown material 'Clay'; the nearest is 'clay'"},
    {"{'objects': {'a': {'shape': 'box', 'material': 'clay'}}}", "there are none"},
    {"{'objects': {'a': {'shape': 'box', 'shadow_parent': 'b'}}}", "shadow_parent: unknown object 'b'"},
    {"{'objects': {'a': {'shape': 'box', 'shadow_parent': 'a'}}}", "'a' is its own shadow_parent"},
    {"{'objects': {'x': {'parent': 'a'}, 'a': {'parent': 'b'}, 'b': {'parent': 'a'}}}",
     "by way of 'b', 'a' is its own parent"},
    {"{'objects': {'a': {'shape': 'box', 'mobility': 'static', 'scale': {'keys': [[0, 1], [1, 2]]}}}}",
     "since it is animated"},
    {"{'objects': {'a': {'scale': {'keys': [[0, 1], [1, 2]]}}, 'b': {'shape': 'box', 'parent': 'a', "
     "'mobility': 'static'}}}",
     "its parent is animated"},
    {"{'materials': {'m': {'opacity': {'keys': [[0, 1], [1, 0]]}}}, 'objects': {'a': {'shape': 'box', "
     "'material': 'm', 'mobility': 'static'}}}",
     "opacity is animated"},
    {"{'holograms': {}, 'version': 2}", "1:19: the file is version 2"},
    {"{'extends': 3}", "extends: expected a file"},
    {"{'extends': 'gone.json'}", "scene.json:1:2: extends: /"},
    {"{'shots': {'../a': {}}}", "becomes a file"},
    {"{'shots': {'a': {}, 'b': {'set': {'sky.colr': 1}}}}", "1:35: sky: unknown setting 'colr'"},
    {"{'shots': {'a': {'set': {'shots.b.time': 1}}}}", "only at the top"},
    {"{'shots': {'a': {'expect': [{'pixel': [0, 0]}]}}}", "1:29: expect: it needs both"},
    {"{'shots': {'a': {'expect': [{'pixle': [0, 0]}]}}}", "the nearest is 'pixel'"}};

TEST(a_wrong_scene_names_the_place_and_the_cause)
{
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        CHECK_CONTAINS(posed_parse_error(WRONG[i][0]), with_quotes(WRONG[i][1]));
}

static const char *many(const char *section, int count, const char *settings)
{
    Buffer text = {.context = test_context()};
    buffer_print(&text, "{'%s': {", section);
    for (int i = 0; i < count; i++)
        buffer_print(&text, "'n%d': {%s},", i, settings);
    const char *json = arena_print(test_arena(), "%s}}", (const char *)text.data);
    buffer_free(&text);
    return json;
}

TEST(limits_are_refused_by_name)
{
    posed_parse(many("lights", 4096, ""));
    CHECK_CONTAINS(posed_set_error("lights.extra={}"),
                   "lights.extra: with it the scene is past the limit of 4096 lights");
    CHECK_CONTAINS(posed_parse_error(many("objects", 13000, "'shape': 'torus', 'segments': 128")),
                   "objects.n12207: with it the scene is past the limit of 200000000 triangles");
}

TEST(paths_reach_any_setting)
{
    posed_parse("{'sky': {'color': [1, 1, 1]}, 'lights': {'a.b=c': {}}}");
    posed_set("lights['a.b=c'].shadow_technique=volume");
    posed_set("Lights.new.Color = #ffffff");
    posed_set("lights.new={'intensity': 4}");
    posed_set("lights.new.position.keys=[[0, [0, 0, 0]], [2, [2, 0, 0]]]");
    posed_set("sky.zenith=[0, 0, 2]");
    posed_set("r.Shadow.PerObject=0");
    posed_set("r.shadow.minresolution=8");
    posed_set("r.Shadow.FadeResolution=9");
    posed_set("r.Shadow.MaxResolution=10");
    posed_set("r.Shadow.FadeExponent=2");
    posed_set("r.Shadow.TexelsPerPixel=3");
    Pose pose = posed_at(1);
    CHECK(pose.light_count == 2 && pose.lights[0].shadow_technique == TECHNIQUE_VOLUME);
    CHECK(pose.lights[1].intensity == 4 && pose.lights[1].position.x == 1);
    CHECK(pose.sky.zenith.z == 2 && pose.sky.ground.z == 0);
    ShadowSettings shadows = pose.shadows;
    CHECK(!shadows.per_object && shadows.min_resolution == 8 && shadows.fade_resolution == 9);
    CHECK(shadows.max_resolution == 10 && shadows.fade_exponent == 2 && shadows.texels_per_pixel == 3);
    posed_set("lights.new=null");
    CHECK_EQUAL(posed_at(0).light_count, 1);
}

TEST(a_refused_change_leaves_the_scene_as_it_was)
{
    static const char *const REFUSED[][2] = {{"camera.fov", "expected PATH=VALUE"},
                                             {"camera..fov=1", "expected a path"},
                                             {"camera.position[1]=1", "expected a path"},
                                             {"=1", "expected a path"},
                                             {"camera.fov=wide", "camera.fov: expected a number"},
                                             {"camera.fov.x=1", "camera.fov: expected a number"},
                                             {"camera.position=[1, 2", "camera.position:1:6: expected"},
                                             {"r.Shadow.MinRes=1", "the nearest is r.Shadow.MinResolution"},
                                             {"extends=a.json", "only at the top"},
                                             {"shots.a.time=1", "once the scene is loaded"},
                                             {"objects.a.parent=a", "a cycle"}};
    ombra_scene *scene = posed_parse("{'camera': {'fov': 50}, 'objects': {'a': {'shape': 'box'}}}");
    uint64_t revision = scene_revision(scene->scene);
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++)
        CHECK_CONTAINS(posed_set_error(REFUSED[i][0]), REFUSED[i][1]);
    CHECK(scene_revision(scene->scene) == revision && posed_at(0).camera.fov == 50);
    posed_set("camera.fov=60");
    CHECK(scene_revision(scene->scene) != revision && posed_at(0).camera.fov == 60);
}

TEST(a_scene_changes_the_one_that_it_extends)
{
    posed_write_robot();
    test_write_text(
        "base.json",
        with_quotes("{'sky': {'color': [1, 1, 1]}, 'camera': {'fov': 20},"
                    " 'objects': {'robot': {'file': 'robot.gltf', 'scale': 2}, 'gone': {'shape': 'box'}}}"));
    test_write_text("more/top.json",
                    with_quotes("{'extends': '../base.json', 'camera': {'ortho_height': 3},"
                                " 'objects': {'robot': {'position': [1, 0, 0]}, 'gone': null}}"));
    posed_load("more/top.json", NULL);
    Pose pose = posed_at(0);
    CHECK(pose.object_count == 1 && pose.camera.ortho_height == 3 && pose.sky.present);
    CHECK_VECTOR(pose.bounds.high, 3, 2, 4, 0);
    test_write_text("base.json", with_quotes("{'extends': 'more/top.json'}"));
    CHECK_CONTAINS(posed_load_error("base.json", NULL), "top.json:1:2: extends: a cycle");
}

TEST(a_shot_wins_over_the_file_and_the_caller_over_both)
{
    test_write_text("a.json",
                    with_quotes("{'camera': {'fov': 10}, 'shots': {'plain': {}, 'late': {'time': 2.5,"
                                " 'set': {'camera.fov': 20, 'exposure.value': 2, 'output.size': [3, 3]},\n"
                                " 'expect': [{'pixel': [4, 5], 'linear': [1, 2, 3], 'why': 'so'}]}}}"));
    const char *setting = "exposure.value=3";
    ombra_scene *scene = posed_load(
        "a.json",
        &(ombra_scene_desc){
            .settings = &setting, .setting_count = 1, .width = 7, .height = 8, .transparent = true});
    size_t count;
    const ombra_shot *shots = ombra_scene_shots(scene, &count);
    CHECK(count == 2 && ombra_scene_select_shot(scene, &shots[1], NULL));
    CHECK(posed_at(0).camera.fov == 20 && posed_at(0).exposure.value == 3);
    ombra_output output = ombra_scene_output(scene);
    CHECK(output.width == 7 && output.height == 8 && output.has_alpha);
    CHECK(ombra_scene_select_shot(scene, &shots[0], NULL) && posed_at(0).camera.fov == 10);
    const ombra_expectation *expected = shots[1].expectations;
    CHECK(strcmp(shots[1].name, "late") == 0 && shots[1].time == 2.5 && shots[1].expectation_count == 1);
    CHECK(expected->x == 4 && expected->y == 5 && expected->linear[2] == 3 && expected->within == 0.01);
    CHECK_CONTAINS(expected->place, "a.json:2:13");
    CHECK(!ombra_scene_select_shot(scene, &shots[2], NULL));
}

static void check_warning(const char *json, const char *wanted)
{
    size_t before = test_context()->warning_count;
    posed_parse(json);
    CHECK_EQUAL(test_context()->warning_count - before, wanted != NULL);
    CHECK_CONTAINS(test_warnings(), wanted ? wanted : "");
}

TEST(a_setting_without_effect_is_a_warning)
{
    check_warning("{'objects': {'a': {'shape': 'box'}}, 'lights': {'l': {'shadow_mode': 'modulate'}}}",
                  "lights.l.shadow_mode has no effect: only movable objects");
    check_warning("{'objects': {'a': {'shape': 'box', 'mobility': 'movable'}}, 'lights': {'l': "
                  "{'shadow_mode': 'modulate'}},"
                  " 'shadows': {'fade_exponent': 1}}",
                  NULL);
    check_warning(
        "{'objects': {'a': {'shape': 'box', 'mobility': 'movable'}}, 'shadows': {'fade_exponent': 1}}",
        "shadows.fade_exponent has no effect: nothing casts a per-object shadow");
    check_warning(
        "{'objects': {'a': {'shape': 'box', 'inset_shadow': true}}, 'shadows': {'fade_exponent': 1}}", NULL);
    check_warning("{'exposure': {'double_pre_exposure_bug': true}}", "the pre-exposure is 1");
    check_warning("{'exposure': {'double_pre_exposure_bug': true, 'value': 0.5}}", NULL);
    check_warning("{'sky': {'intensity': 2}, 'lights': {'l': {}}}", "the sky is black");
    check_warning("{'materials': {'m': {'normal_map': 'gone.png'}}, 'objects': {'a': {'shape': 'box', "
                  "'material': 'm'}}}",
                  "gone.png is missing");
}

TEST(shots_are_warned_of_as_they_are_selected_and_once)
{
    ombra_scene *scene =
        posed_parse("{'exposure': {'double_pre_exposure_bug': true},"
                    " 'shots': {'dim': {'set': {'exposure.pre_exposure': 0.25}}, 'a': {}, 'b': {}}}");
    size_t count;
    const ombra_shot *shots = ombra_scene_shots(scene, &count);
    for (size_t i = 0; i < count; i++) {
        CHECK(ombra_scene_select_shot(scene, &shots[i], NULL));
        CHECK_EQUAL(test_context()->warning_count, i > 0);
    }
}

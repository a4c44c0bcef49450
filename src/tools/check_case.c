#include "tools/check_case.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "formats/image.h"
#include "formats/json.h"

/* Of the longest side: far above the rounding of a second export, far below a visible change. */
static const double BOUNDS_TOLERANCE = 1e-4;

const char *ombra_verdict_name(ombra_verdict verdict)
{
    static const char *const NAMES[OMBRA_VERDICT_COUNT] = {"passed", "updated", "pruned", "failed", "broken"};
    return verdict < OMBRA_VERDICT_COUNT ? NAMES[verdict] : "?";
}

int ombra_comparison_describe(const ombra_comparison *comparison, char *out, size_t capacity)
{
    const ombra_comparison *c = comparison;
    if (!c->same_size)
        return snprintf(out, capacity, "the sizes differ: %dx%d against %dx%d", c->width[0], c->height[0],
                        c->width[1], c->height[1]);
    if (c->max_difference == 0)
        return snprintf(out, capacity, "all %dx%d pixels are equal", c->width[0], c->height[0]);
    char flip[128] = "";
    if (c->flip_worst > 0)
        snprintf(flip, sizeof flip, "; FLIP %.4f in the worst block, at (%d, %d), and %.4f overall",
                 c->flip_worst, c->flip_x, c->flip_y, c->flip_mean);
    return snprintf(out, capacity,
                    "%zu of %zu pixels differ; the largest difference is %.4g of 255, at (%d, %d)%s",
                    c->different_pixels, (size_t)c->width[0] * (size_t)c->height[0], c->max_difference,
                    c->max_x, c->max_y, flip);
}

Case case_begin(Arena *arena, const ombra_check_desc *desc, const char *name, const char *file)
{
    return (Case){.desc = desc,
                  .arena = arena,
                  .result = {.name = name, .golden = path_join(arena, desc->golden, file)},
                  .reasons.context = arena->context,
                  .start = clock_seconds()};
}

void case_free(Case *test)
{
    buffer_free(&test->reasons);
    ombra_image_free(test->arena->context, &test->golden);
    ombra_image_free(test->arena->context, &test->difference);
}

void case_note(Case *test, ombra_verdict verdict, const char *reason)
{
    test->result.verdict = verdict > test->result.verdict ? verdict : test->result.verdict;
    const char *copy = reason ? arena_print(test->arena, "%s", reason) : NULL;
    if (copy && buffer_append(&test->reasons, &copy, sizeof copy))
        test->result.reasons = (ombra_names){test->reasons.data, test->result.reasons.count + 1};
}

/* ---- Expectations ---- */

static bool is_inside(const ombra_expectation *expect, ombra_output output)
{
    return expect->x >= 0 && expect->x < output.width && expect->y >= 0 && expect->y < output.height;
}

/* One small frame serves all of a shot's expectations. Its width is 0 if none is inside the image. */
static ombra_region region_around(const ombra_shot *shot, ombra_output output)
{
    int left = output.width, top = output.height, right = -1, bottom = -1;
    for (const ombra_expectation *e = shot->expectations; e < shot->expectations + shot->expectation_count;
         e++)
        if (is_inside(e, output)) {
            left = e->x < left ? e->x : left;
            top = e->y < top ? e->y : top;
            right = e->x > right ? e->x : right;
            bottom = e->y > bottom ? e->y : bottom;
        }
    return (ombra_region){left, top, right < 0 ? 0 : right + 1 - left, bottom + 1 - top};
}

static void fail_expectation(Case *test, const ombra_expectation *expect, const char *finding)
{
    test->known_wrong = true;
    case_note(test, OMBRA_FAILED,
              arena_print(test->arena, "%s: expect: pixel (%d, %d) is %s%s%s", expect->place, expect->x,
                          expect->y, finding, *expect->why ? ": " : "", expect->why));
}

static void check_pixel(Case *test, const ombra_expectation *expect, const float *pixel)
{
    const double *wanted = expect->linear;
    bool near = true;
    for (int c = 0; c < 3; c++)
        near &= fabs(pixel[c] - wanted[c]) <= expect->within;
    char finding[256];
    snprintf(finding, sizeof finding, "[%.6g, %.6g, %.6g], not within %g of [%.6g, %.6g, %.6g]", pixel[0],
             pixel[1], pixel[2], expect->within, wanted[0], wanted[1], wanted[2]);
    if (!near)
        fail_expectation(test, expect, finding);
}

bool case_check_expectations(Case *test, ombra_scene *scene, const ombra_shot *shot)
{
    if (shot->expectation_count == 0)
        return true;
    ombra_output output = ombra_scene_output(scene);
    ombra_frame_desc frame = {.time = shot->time, .region = region_around(shot, output), .linear = true};
    ombra_image image = {0};
    ombra_error error;
    if (frame.region.width && !ombra_render(scene, &frame, &image, NULL, &error))
        return fail_in(test->arena->context, "", &error);
    for (const ombra_expectation *e = shot->expectations; e < shot->expectations + shot->expectation_count;
         e++) {
        char outside[64];
        snprintf(outside, sizeof outside, "outside the %dx%d image", output.width, output.height);
        if (!image.pixels || !is_inside(e, output)) {
            fail_expectation(test, e, outside);
            continue;
        }
        size_t index =
            (size_t)(e->y - frame.region.y) * (size_t)image.width + (size_t)(e->x - frame.region.x);
        check_pixel(test, e, (const float *)image.pixels + index * (size_t)image.channels);
    }
    return context_alive(test->arena->context);
}

/* ---- Images ---- */

static const char *evidence_path(Case *test, const char *kind)
{
    return path_join(test->arena, test->desc->output,
                     arena_print(test->arena, "%s.%s.png", test->result.name, kind));
}

void case_forget_failure(Case *test)
{
    const char *actual = evidence_path(test, "actual"), *difference = evidence_path(test, "diff");
    if (actual && difference) {
        unlink(actual);
        unlink(difference);
    }
}

static bool keep_evidence(Case *test, const ombra_image *image, const char *kind, const char **kept)
{
    const char *path = image->pixels && !*kept ? evidence_path(test, kind) : NULL;
    if (path && !image_write(test->arena->context, path, image))
        return false;
    *kept = path ? path : *kept;
    return true;
}

/* Leaves `difference` empty if the golden will do. */
static bool compare_with_golden(Case *test, char *difference, size_t capacity)
{
    Context *context = test->arena->context;
    ombra_error error;
    if (!path_exists(test->result.golden)) {
        snprintf(difference, capacity, "%s is missing", test->result.golden);
        return true;
    }
    if (!ombra_image_read(context, test->result.golden, &test->golden, &error)) {
        snprintf(difference, capacity, "%s", error.message);
        return (test->desc->update && error.status == OMBRA_ERROR) || fail_in(context, "", &error);
    }
    ombra_comparison *result = &test->comparison;
    const ombra_compare_desc *limits = &test->desc->compare;
    if (!ombra_compare(context, &test->actual, &test->golden, limits, result, NULL, &error) ||
        (!result->passed &&
         !ombra_compare(context, &test->actual, &test->golden, limits, result, &test->difference, &error)))
        return fail_in(context, "", &error);
    test->result.comparison = result;
    if (!result->passed)
        ombra_comparison_describe(result, difference, capacity);
    return true;
}

/* Notes that the golden will not do, and says whether to replace it. */
static bool note_difference(Case *test, const char *difference)
{
    bool replace = test->desc->update && !test->known_wrong;
    test->approvable = !test->desc->update && !test->known_wrong;
    case_note(test, replace ? OMBRA_UPDATED : OMBRA_FAILED, difference);
    if (test->desc->update && test->known_wrong)
        case_note(test, OMBRA_FAILED, "the golden is not updated, because an expect fails");
    return replace;
}

bool case_check_image(Case *test)
{
    char difference[sizeof(ombra_error)] = "";
    if (!compare_with_golden(test, difference, sizeof difference))
        return false;
    if (*difference && note_difference(test, difference))
        return image_write(test->arena->context, test->result.golden, &test->actual);
    return test->result.verdict != OMBRA_FAILED ||
           (keep_evidence(test, &test->actual, "actual", &test->result.actual) &&
            keep_evidence(test, &test->difference, "diff", &test->result.difference));
}

/* ---- Bounds ---- */

static const char *const CORNERS[] = {"min", "max"};

static bool write_bounds(Context *context, const char *path, double bounds[2][3])
{
    Buffer text = {.context = context};
    for (int corner = 0; corner < 2; corner++) {
        buffer_print(&text, "%s\"%s\": [", corner ? ", " : "{", CORNERS[corner]);
        for (int axis = 0; axis < 3; axis++) {
            json_print_number(&text, bounds[corner][axis]);
            buffer_print(&text, axis < 2 ? ", " : "]");
        }
    }
    buffer_print(&text, "}\n");
    bool ok = context_alive(context) && file_write(context, path, (Bytes){text.data, text.size});
    buffer_free(&text);
    return ok;
}

static bool read_bounds(Arena *arena, const char *path, double bounds[2][3])
{
    Bytes text;
    const Json *json = file_read(arena, path, &text) ? json_parse(arena, path, text) : NULL;
    for (int i = 0; json && i < 6; i++) {
        const Json *point = json_member(json, CORNERS[i / 3]);
        if (!point || point->type != JSON_ARRAY || point->count != 3 ||
            point->items[i % 3].type != JSON_NUMBER)
            return json_fail(arena->context, json, "bounds need \"min\" and \"max\", of three numbers each");
        bounds[i / 3][i % 3] = point->items[i % 3].number;
    }
    return json != NULL;
}

static bool same_bounds(double a[2][3], double b[2][3])
{
    double longest = fmax(fmax(a[1][0] - a[0][0], a[1][1] - a[0][1]), a[1][2] - a[0][2]);
    bool same = true;
    for (int i = 0; i < 6; i++)
        same &= fabs(a[i / 3][i % 3] - b[i / 3][i % 3]) <= BOUNDS_TOLERANCE * longest;
    return same;
}

static int describe_bounds(char *out, size_t capacity, const char *lead, double bounds[2][3])
{
    return snprintf(out, capacity, "%s [%.7g, %.7g, %.7g] to [%.7g, %.7g, %.7g]", lead, bounds[0][0],
                    bounds[0][1], bounds[0][2], bounds[1][0], bounds[1][1], bounds[1][2]);
}

bool case_check_bounds(Case *test, ombra_scene *scene)
{
    Context *context = test->arena->context;
    ombra_scene_info info;
    ombra_error error;
    if (!ombra_scene_describe(scene, &info, &error))
        return fail_in(context, "", &error);
    double actual[2][3], golden[2][3];
    memcpy(actual[0], info.low, sizeof info.low);
    memcpy(actual[1], info.high, sizeof info.high);
    const char *path = test->result.golden;
    if (!path_exists(path)) {
        snprintf(error.message, sizeof error.message, "%s is missing", path);
    } else if (!read_bounds(test->arena, path, golden)) {
        if (!test->desc->update)
            return false;
        context_finish(context, &error);
    } else if (same_bounds(actual, golden)) {
        return true;
    } else {
        size_t length =
            (size_t)describe_bounds(error.message, sizeof error.message, "the bounds are", actual);
        describe_bounds(error.message + length, sizeof error.message - length, ", and were", golden);
    }
    return !note_difference(test, error.message) || write_bounds(context, path, actual);
}

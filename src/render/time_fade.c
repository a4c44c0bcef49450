/* After each change of visibility, F is an affine function of what it was at the change. So F can be found by
 * walking back in time and composing those functions, until what came before no longer counts: as a rule, for
 * one fade-out time. */
#include "render/time_fade.h"

#include "base/jobs.h"
#include "render/visible_groups.h"
#include "shading/shadow_fade.h"

enum { SAMPLES_PER_SECOND = 60, KEPT_SAMPLES = 4096, LEAST_ROUND = 8 };

/* Less of the past than this would not change a float. */
static const double NEGLIGIBLE = 0x1p-30;

typedef struct VisibilitySample {
    int64_t number;    /* it was taken at number / SAMPLES_PER_SECOND */
    uint64_t *visible; /* a bit for each group's leader; NULL until it is first used */
} VisibilitySample;

/* One shadow's walk into the past. */
typedef struct Walk {
    Shadow *shadow;
    FadeStep since; /* F now, from F at `time` */
    double time;    /* the last change that it has passed, or now */
    bool visible;   /* just before that */
} Walk;

static FadeStep after(FadeStep later, FadeStep earlier)
{
    return (FadeStep){later.kept * earlier.kept, later.kept * earlier.gained + later.gained};
}

/* Takes in the next sample back. True once F is known. */
static bool step_back(Walk *walk, int64_t number, bool visible)
{
    const Light *light = walk->shadow->light->source;
    if (visible != walk->visible) {
        double change = (double)(number + 1) / SAMPLES_PER_SECOND;
        walk->since = after(walk->since, time_fade_step(light, walk->visible, walk->time - change));
        walk->time = change;
        walk->visible = visible;
    }
    bool settled =
        number == 0 || walk->time - (double)number / SAMPLES_PER_SECOND >= light->mod_shadow_fadeout_time;
    if (!settled && walk->since.kept > NEGLIGIBLE)
        return false;
    walk->shadow->time_fade = (float)(walk->since.gained + (visible ? walk->since.kept : 0));
    return true;
}

typedef struct Sampling {
    const Scene *scene;
    Arena *arenas; /* one for each worker */
    VisibilitySample **missing;
} Sampling;

static void take_sample(void *data, size_t index, int worker)
{
    const Sampling *sampling = data;
    const VisibilitySample *sample = sampling->missing[index];
    Arena *arena = &sampling->arenas[worker];
    Pose pose;
    if (scene_pose(sampling->scene, (double)sample->number / SAMPLES_PER_SECOND, arena, &pose))
        PICK_VARIANT(arena->context->desc.isa, find_visible_groups)(arena, &pose, sample->visible);
    arena_reset(arena);
}

/* Takes those of the samples from `first` to `last` that are not kept, in parallel. */
static bool take_samples(TimeFade *past, const Pose *pose, Sampling *sampling, int64_t first, int64_t last)
{
    size_t count = 0, words = groups_of(64, pose->object_count);
    for (int64_t number = first; number <= last; number++) {
        VisibilitySample *sample = &past->samples[number % KEPT_SAMPLES];
        if (sample->visible && sample->number == number)
            continue;
        if (!sample->visible && !(sample->visible = ARENA_RAW(&past->arena, uint64_t, words)))
            return false;
        memset(sample->visible, 0, words * sizeof *sample->visible);
        sample->number = number;
        sampling->missing[count++] = sample;
    }
    return parallel_for(past->arena.context, count, take_sample, sampling);
}

/* All the walks go back together, a round of samples at a time. */
static bool walk_back(TimeFade *past, const Pose *pose, Sampling *sampling, int round, Walk *walks,
                      size_t count)
{
    /* A frame's time is a quotient, and may fall just short of the sample that it stands on. */
    int64_t latest = (int64_t)real_max(pose->time * SAMPLES_PER_SECOND + 1e-6, 0);
    for (int64_t number = latest; count > 0; number--) {
        if ((latest - number) % round == 0 &&
            !take_samples(past, pose, sampling, number < round ? 0 : number - round + 1, number))
            return false;
        const uint64_t *bits = past->samples[number % KEPT_SAMPLES].visible;
        for (size_t i = count; i-- > 0;) {
            uint32_t leader = walks[i].shadow->group->leader;
            bool visible = bits[leader / 64] >> leader % 64 & 1;
            if (number == latest)
                walks[i].visible = visible;
            if (step_back(&walks[i], number, visible))
                walks[i] = walks[--count];
        }
    }
    return true;
}

static bool start_walks(const Pose *pose, ShadowPlan *plan, Buffer *walks)
{
    for (Shadow *shadow = plan->shadows; shadow < plan->shadows + plan->shadow_count; shadow++)
        if (shadow->kind == KIND_MODULATED && shadow->light->source->mod_shadow_fadeout_time > 0 &&
            !buffer_append(walks, &(Walk){shadow, {1, 0}, .time = pose->time}, sizeof(Walk)))
            return false;
    return true;
}

static bool finish_walks(TimeFade *past, const Pose *pose, Walk *walks, size_t count)
{
    Context *context = past->arena.context;
    int threads = context->desc.threads, round = int_max(LEAST_ROUND, 2 * threads);
    if (!past->samples && !(past->samples = ARENA_NEW(&past->arena, VisibilitySample, KEPT_SAMPLES)))
        return false;
    Arena scratch = {.context = context};
    Sampling sampling = {past->scene, ARENA_NEW(&scratch, Arena, (size_t)threads),
                         ARENA_RAW(&scratch, VisibilitySample *, (size_t)round)};
    for (int i = 0; sampling.arenas && i < threads; i++)
        sampling.arenas[i].context = context;
    bool ok = sampling.arenas && sampling.missing && walk_back(past, pose, &sampling, round, walks, count);
    for (int i = 0; sampling.arenas && i < threads; i++)
        arena_free(&sampling.arenas[i]);
    arena_free(&scratch);
    return ok;
}

bool fade_in_time(TimeFade *past, const Pose *pose, ShadowPlan *plan)
{
    double start = clock_seconds();
    Buffer walks = {.context = past->arena.context};
    bool ok = start_walks(pose, plan, &walks) &&
              (walks.size == 0 || finish_walks(past, pose, walks.data, walks.size / sizeof(Walk)));
    past->seconds = walks.size ? clock_seconds() - start : 0;
    buffer_free(&walks);
    return ok;
}

void time_fade_forget(TimeFade *past)
{
    arena_free(&past->arena);
    past->samples = NULL;
}

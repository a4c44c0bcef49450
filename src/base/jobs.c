#include "base/jobs.h"

#include <sched.h>
#include <string.h>

#include "base/memory.h"

/* The loops of a frame follow each other within microseconds, and a wake-up takes longer than that. */
static const double SPIN_SECONDS = 200e-6;

/* Each worker begins with a share of the loop that is all its own, so that its jobs are neighbours and find
 * each other's data in its cache. When that is done it takes from the far end of the others' shares. */
typedef struct Thread {
    _Alignas(CACHE_LINE) atomic_size_t taken; /* from its share, by anyone */
    atomic_size_t stolen;
    pthread_t handle;
    Context *context;
    int worker;
} Thread;

typedef struct Jobs {
    pthread_mutex_t lock;
    pthread_cond_t wake, idle;
    atomic_uint generation; /* counts the loops begun */
    atomic_int helping;     /* threads inside the current loop, besides its caller */
    atomic_bool busy;
    bool open, stopping;
    Job *job;
    void *data;
    size_t count;
    int thread_count; /* that were started */
    Thread threads[]; /* the caller's comes first */
} Jobs;

static void take_jobs(Context *context, int worker)
{
    Jobs *jobs = context->jobs;
    size_t workers = (size_t)context->desc.threads;
    for (size_t turn = 0; turn < workers; turn++) {
        size_t owner = ((size_t)worker + turn) % workers;
        size_t next = jobs->count * owner / workers, end = jobs->count * (owner + 1) / workers,
               size = end - next;
        Thread *share = &jobs->threads[owner];
        while (share->taken < size && share->taken++ < size && context_alive(context))
            jobs->job(jobs->data, turn == 0 ? next++ : end - ++share->stolen, worker);
    }
}

static void *thread_main(void *argument)
{
    Thread *thread = argument;
    Jobs *jobs = thread->context->jobs;
    for (unsigned seen = 0;;) {
        for (double end = clock_seconds() + SPIN_SECONDS; jobs->generation == seen && clock_seconds() < end;)
            sched_yield();
        pthread_mutex_lock(&jobs->lock);
        while (jobs->generation == seen)
            pthread_cond_wait(&jobs->wake, &jobs->lock);
        seen = jobs->generation;
        bool stopping = jobs->stopping;
        if (jobs->open) {
            jobs->helping++;
            pthread_mutex_unlock(&jobs->lock);
            take_jobs(thread->context, thread->worker);
            pthread_mutex_lock(&jobs->lock);
            if (--jobs->helping == 0)
                pthread_cond_signal(&jobs->idle);
        }
        pthread_mutex_unlock(&jobs->lock);
        if (stopping)
            return NULL;
    }
}

bool parallel_for(Context *context, size_t count, Job *job, void *data)
{
    Jobs *jobs = context->jobs;
    if (count <= 1 || jobs->thread_count == 0 || atomic_exchange(&jobs->busy, true)) {
        for (size_t i = 0; i < count && context_alive(context); i++)
            job(data, i, 0);
        return context_alive(context);
    }
    pthread_mutex_lock(&jobs->lock);
    jobs->job = job;
    jobs->data = data;
    jobs->count = count;
    for (int worker = 0; worker <= jobs->thread_count; worker++)
        jobs->threads[worker].taken = jobs->threads[worker].stolen = 0;
    jobs->open = true;
    pthread_cond_broadcast(&jobs->wake);
    jobs->generation++;
    pthread_mutex_unlock(&jobs->lock);

    take_jobs(context, 0);

    for (double end = clock_seconds() + SPIN_SECONDS; jobs->helping > 0 && clock_seconds() < end;)
        sched_yield();
    pthread_mutex_lock(&jobs->lock);
    jobs->open = false;
    while (jobs->helping > 0)
        pthread_cond_wait(&jobs->idle, &jobs->lock);
    pthread_mutex_unlock(&jobs->lock);
    jobs->busy = false;
    return context_alive(context);
}

sigset_t block_interrupts(void)
{
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    return before;
}

bool jobs_start(Context *context)
{
    int helpers = context->desc.threads - 1;
    size_t size = sizeof(Jobs) + (size_t)context->desc.threads * sizeof(Thread);
    Jobs *jobs = context->jobs = memory_allocate(context, size);
    if (!jobs)
        return false;
    memset(jobs, 0, size);
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->wake, NULL);
    pthread_cond_init(&jobs->idle, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 2 << 20); /* musl's default is 128 kB */
    sigset_t before = block_interrupts(); /* new threads inherit this, so only the caller's are interrupted */
    while (jobs->thread_count < helpers) {
        Thread *thread = &jobs->threads[jobs->thread_count + 1];
        *thread = (Thread){.context = context, .worker = jobs->thread_count + 1};
        int cause = pthread_create(&thread->handle, &attributes, thread_main, thread);
        if (cause) {
            record_failure(context, OMBRA_ERROR, "cannot start thread %d of %d: %s", thread->worker + 1,
                           helpers + 1, strerror(cause));
            break;
        }
        jobs->thread_count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return jobs->thread_count == helpers;
}

void jobs_stop(Context *context)
{
    Jobs *jobs = context->jobs;
    if (!jobs)
        return;
    pthread_mutex_lock(&jobs->lock);
    jobs->stopping = true;
    jobs->generation++;
    pthread_cond_broadcast(&jobs->wake);
    pthread_mutex_unlock(&jobs->lock);
    for (int i = 1; i <= jobs->thread_count; i++)
        pthread_join(jobs->threads[i].handle, NULL);
    pthread_cond_destroy(&jobs->idle);
    pthread_cond_destroy(&jobs->wake);
    pthread_mutex_destroy(&jobs->lock);
    memory_free(context, jobs);
}

#include "worker/jit/background.h"

#include "worker/host/cores.h"
#include "worker/jit/compiler.h"
#include "worker/jit/ir/constants.h"
#include "worker/jit/jit.h"
#include "worker/jit/tiering.h"
#include "worker/runtime/carriers.h"

/* Each may take its share of the memory limit. */
enum { MOST_JOBS = 2 };

typedef struct {
    Task task;
    Graph graph; /* Without `code` if the job is free. */
    int64_t time;
} BackgroundJob;

static BackgroundJob jobs[MOST_JOBS];

static BackgroundJob *free_job(void)
{
    BackgroundJob *job = jobs;
    while (job < jobs + MOST_JOBS && job->graph.code)
        job++;
    return job < jobs + MOST_JOBS ? job : NULL;
}

BackgroundState background_state(const Method *method)
{
    bool is_working = false;
    for (const BackgroundJob *job = jobs; job < jobs + MOST_JOBS; job++) {
        /* Its alert is lost if no thread was running. */
        if (job->graph.code && !task_is_running(&job->task))
            thread_request_poll();
        if (job->graph.code && job->graph.code->method == method)
            return BACKGROUND_BUSY;
        is_working |= job->graph.code != NULL;
    }
    if (free_job() && cores_have_idle())
        return BACKGROUND_FREE;
    return is_working ? BACKGROUND_BUSY : BACKGROUND_ABSENT;
}

static void run(void *context)
{
    BackgroundJob *job = context;
    int64_t start = clock_now();
    compile_optimize(&job->graph);
    job->time = clock_now() - start;
}

static void finish(BackgroundJob *job, bool is_wanted)
{
    CompiledMethod *code = job->graph.code;
    bool still_holds = constants_attach(&job->graph, is_wanted) && !(code->needs_one_carrier && carriers_are_several());
    const char *failure = compile_close(&job->graph);
    job->graph.code = NULL;
    tiering_background_done(code, failure, still_holds, job->time);
}

void background_compile(CompiledMethod *code)
{
    BackgroundJob *job = free_job();
    job->time = 0;
    compile_build(&job->graph, code);
    constants_detach(&job->graph);
    if (!job->graph.failure && task_start(&job->task, run, job))
        return;
    compile_optimize(&job->graph);
    finish(job, true);
}

void background_cancel(void)
{
    for (BackgroundJob *job = jobs; job < jobs + MOST_JOBS; job++) {
        if (!job->graph.code)
            continue;
        __atomic_store_n(&job->graph.failure, "cancelled", __ATOMIC_RELAXED);
        task_await(&job->task);
        finish(job, false);
    }
}

void jit_poll(void)
{
    for (BackgroundJob *job = jobs; job < jobs + MOST_JOBS; job++) {
        if (job->graph.code && !task_is_running(&job->task))
            finish(job, true);
    }
}

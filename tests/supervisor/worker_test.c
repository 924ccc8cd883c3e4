/* Many workers from one loop, as a service would drive them. They are the test-only worker that has no VM. */
#include "supervisor/cli/site.h"
#include "supervisor/files/scratch.h"
#include "supervisor/worker.h"
#include "tests/support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *words[4];
    Verdict verdict;
    const char *output;
} Case;

static const Case cases[] = {
    {{"count", "2"}, VERDICT_OK, "1\n2\n"},
    {{"file", "write", "TMP/a", "text"}, VERDICT_OK, "ok\n"},
    {{"fault"}, VERDICT_CRASH, ""},
    {{"sleep"}, VERDICT_WALL_LIMIT, ""},
    {{"count", "1000000"}, VERDICT_OUTPUT_LIMIT, "1\n2\n3\n"},
};
enum { COUNT = COUNT_OF(cases) };

static Job job_of(const Site *site, const Case *test)
{
    Job job = job_default();
    job.policy.limits.output = 6;
    if (test->verdict == VERDICT_WALL_LIMIT)
        job.policy.limits.wall_time = MILLISECOND;
    site_complete_job(site, &job);
    text_replace(&job.main, text_copy(test->words[0]));
    for (size_t index = 1; index < COUNT_OF(test->words) && test->words[index]; index++)
        string_list_add(&job.arguments, test->words[index]);
    return job;
}

static void drive(Worker **workers)
{
    for (size_t running = COUNT; running > 0;) {
        struct pollfd sets[COUNT][WORKER_POLL_COUNT];
        int timeout = INT32_MAX;
        memset(sets, -1, sizeof sets);
        for (size_t index = 0; index < COUNT; index++) {
            int due = worker_outcome(workers[index]) ? INT32_MAX : worker_poll_set(workers[index], sets[index]);
            timeout = MIN(timeout, due);
        }
        poll((struct pollfd *)sets, sizeof sets / sizeof sets[0][0], MIN(timeout, 100));
        running = 0;
        for (size_t index = 0; index < COUNT; index++) {
            worker_step(workers[index], sets[index]);
            running += !worker_outcome(workers[index]);
        }
    }
}

static void run_all_at_once(const Site *site)
{
    Job jobs[COUNT];
    Worker *workers[COUNT];
    Grants none = {0};
    for (size_t index = 0; index < COUNT; index++) {
        jobs[index] = job_of(site, &cases[index]);
        workers[index] = worker_start(&(WorkerPlan){site->programs, &jobs[index], .grants = &none});
    }
    drive(workers);
    for (size_t index = 0; index < COUNT; index++) {
        MessageKind stream;
        Reader output = reader_of("", 0);
        link_peek_output(worker_link(workers[index]), &stream, &output);
        CU_ASSERT(output.left == strlen(cases[index].output) &&
                  memcmp(output.next, cases[index].output, output.left) == 0);
        worker_stop(workers[index], VERDICT_VIOLATION, "a worker that has just ended keeps its verdict");
        CU_ASSERT_EQUAL(worker_outcome(workers[index])->verdict, cases[index].verdict);
        worker_free(workers[index]);
        CU_ASSERT(access(jobs[index].temporary_directory, F_OK) != 0);
        job_free(&jobs[index]);
    }
}

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

TEST(each_worker_gets_its_own_verdict_and_nothing_leaks)
{
    Problem problem;
    Site site;
    int programs;
    signal(SIGPIPE, SIG_IGN);
    CU_ASSERT_FATAL(site_find(&site, &problem) == STATUS_OK);
    char *stand_in = text_format("%s/../worker/host/wall_program", site.programs);
    text_replace(&site.programs, scratch_name(site.temporary));
    CU_ASSERT_FATAL(scratch_create(site.programs, &programs, &problem) == STATUS_OK);
    CU_ASSERT(symlinkat(stand_in, programs, "cordon-worker") == 0);

    run_all_at_once(&site);
    size_t descriptors = count_descriptors();
    size_t memory = mallinfo2().uordblks;
    for (int round = 0; round < 20; round++)
        run_all_at_once(&site);
    CU_ASSERT_EQUAL(count_descriptors(), descriptors);
    CU_ASSERT(mallinfo2().uordblks < memory + 16 * KIB); /* The allocator's caches count as in use. */
    CU_ASSERT(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);

    scratch_remove(site.programs, programs);
    free(stand_in);
    site_free(&site);
}

/* The service from its start to its end. */
#include "supervisor/service/service.h"

#include "supervisor/process.h"
#include "supervisor/service/api/routes.h"
#include "supervisor/service/backlog/backlog.h"
#include "supervisor/service/backlog/keeper.h"
#include "supervisor/service/changes.h"
#include "supervisor/service/cluster/cluster.h"
#include "supervisor/service/folders.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/server.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 250000, DRAINING_TICK_MICROSECONDS = 10000, TICKS_PER_COLLECTION = 240 };

/* For the last replies to go out, once the work that was left has been stopped. */
#define FAREWELL_TIME SECOND

Service service;

static struct event *ticker;
static uint64_t drain_deadline;

static void dismiss_all(void)
{
    while (!TAILQ_EMPTY(&tenants))
        tenant_dismiss(TAILQ_FIRST(&tenants));
    cluster_leave();
}

static void on_tick(evutil_socket_t descriptor, short what, void *argument)
{
    static uint64_t ticks;
    server_expire();
    admission_expire();
    drivers_end_idle();
    backlog_tick();
    cluster_tick();
    if (ticks++ % TICKS_PER_COLLECTION == 0) {
        Tenant *tenant;
        TAILQ_FOREACH(tenant, &tenants, in_all)
            files_collect(tenant);
    }
    if (!service.is_draining)
        return;
    uint64_t now = monotonic_now();
    if (now >= drain_deadline)
        dismiss_all();
    if ((admission_is_idle() && backlog_is_idle() && server_is_quiet()) || now >= drain_deadline + FAREWELL_TIME)
        event_base_loopbreak(service.events);
}

/* A second signal does not wait. */
static void on_stop_signal(evutil_socket_t number, short what, void *argument)
{
    drain_deadline = monotonic_now() + (service.is_draining ? 0 : service.config.drain_time);
    service.is_draining = true;
    server_stop_listening();
    service_log("draining", json_object());
    event_add(ticker, &(struct timeval){.tv_usec = DRAINING_TICK_MICROSECONDS});
}

static void serve(const char *url)
{
    struct event *events[] = {evsignal_new(service.events, SIGTERM, on_stop_signal, NULL),
                              evsignal_new(service.events, SIGINT, on_stop_signal, NULL),
                              ticker = event_new(service.events, -1, EV_PERSIST, on_tick, NULL)};
    for (size_t index = 0; index < COUNT_OF(events); index++)
        CHECK(events[index] &&
              event_add(events[index],
                        events[index] == ticker ? &(struct timeval){.tv_usec = TICK_MICROSECONDS} : NULL) == 0);
    service_log("listening", json_pack("{ss so si ss*}", "url", url, "state", document_lossy_text(service.config.state),
                                       "pid", getpid(), "node", cluster_node()));
    event_base_dispatch(service.events);
    for (size_t index = 0; index < COUNT_OF(events); index++)
        event_free(events[index]);
    service_log("stopped", json_object());
}

/* Unlike SIG_IGN, a handler is not passed on to workers. */
static void ignore_signal(int number)
{
}

static void log_for_libevent(int severity, const char *message)
{
    service_log_error(NULL, "%s", message);
}

/* Changes to what is watched reach the kernel when the loop next polls, and those that cancel out never do. So a
 * descriptor that another process is to share must be unwatched a round before it is closed. */
static struct event_base *new_loop(void)
{
    struct event_config *settings = event_config_new();
    CHECK(settings && event_config_set_flag(settings, EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST) == 0);
    struct event_base *loop = event_base_new_with_config(settings);
    CHECK(loop);
    event_config_free(settings);
    return loop;
}

static void prepare_process(const Site *site)
{
    service.site = (Site){.working_directory = text_copy("/"),
                          .programs = text_copy(site->programs),
                          .java_home = text_copy(site->java_home),
                          .temporary = text_copy(site->temporary),
                          .images = text_copy(site->images),
                          .cache = site->cache ? text_copy(site->cache) : NULL,
                          .has_own_jdk = site->has_own_jdk};
    cpu_set_t cores;
    service.cores = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
    service.config.memory =
        MIN(service.config.memory, (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signal(SIGXFSZ, ignore_signal);
    event_set_log_callback(log_for_libevent);
    service.events = new_loop();
    service.is_clustered = service.config.nats[0];
    admission_open();
    errands_open();
}

static Status open_all(char **admin_token, char **url, Problem *problem)
{
    char version[32];
    TRY(site_check_jdk(&service.site, version, sizeof version, problem));
    TRY(images_open(problem));
    TRY(folders_make_state(problem));
    TRY(store_open(service.config.state, &service.store, problem));
    TRY(cluster_open(problem));
    TRY(keeper_open(problem));
    TRY(folders_admin_token(admin_token, problem));
    TRY(server_open(routes_handle, url, problem));
    TRY(folders_enter_work(problem));
    TRY(site_check_jdk(&service.site, version, sizeof version, problem)); /* This user may be unable to read it. */
    TRY(images_check_current(problem));
    TRY(tenants_load(*admin_token, problem));
    TRY(files_load(problem));
    TRY(functions_load(problem));
    return cluster_join(*admin_token, problem);
}

static Status run(const Site *site, Problem *problem)
{
    char *admin_token = NULL;
    char *url = NULL;
    prepare_process(site);
    Status status = open_all(&admin_token, &url, problem);
    if (admin_token)
        explicit_bzero(admin_token, strlen(admin_token));
    free(admin_token);
    if (status == STATUS_OK)
        serve(url);
    free(url);
    dismiss_all();
    errands_finish();
    cluster_close();
    errands_close();
    keeper_close();
    server_close();
    admission_close();
    images_close();
    folders_remove_work();
    store_close(service.store);
    event_base_free(service.events);
    site_free(&service.site);
    return status;
}

int service_run(const Site *site, int count, char **words)
{
    Problem problem;
    if (count > 0 && (text_equal(words[0], "--help") || text_equal(words[0], "-h"))) {
        config_print_help();
        return 0;
    }
    Status status = config_load(&service.config, count, words, site->working_directory, &problem);
    if (status == STATUS_OK)
        status = run(site, &problem);
    if (status != STATUS_OK)
        fprintf(stderr, "cordon: %s\n", problem.text);
    config_free(&service.config);
    return status == STATUS_OK ? 0 : EXIT_INTERNAL;
}

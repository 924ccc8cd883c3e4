#include "supervisor/cli/commands.h"
#include "supervisor/cli/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The service and its clients are a program of their own, so that `cordon run` loads none of their libraries. */
static int command_of_service(const Site *site, int count, char **words)
{
    (void)count;
    char *program = text_format("%s/cordon-service", site->programs);
    execv(program, words - 2); /* The program's name and the command's come before them. */
    fprintf(stderr, "cordon: cannot start %s: %m\n", program);
    free(program);
    return EXIT_INTERNAL;
}

static const struct {
    const char *name;
    int (*run)(const Site *site, int count, char **words);
    const char *usage;
} commands[] = {
    {"run", command_run, "run a Java program in a sandbox, as `java` would; see its --help"},
    {"policy", command_policy, "check a policy, suggest one, or list what it governs"},
    {"image", command_image, "make images, from which programs start quickly"},
    {"doctor", command_doctor, "check the kernel, the JDK and the images"},
    {"serve", command_of_service, "serve functions and runs over HTTP, to many tenants"},
    {"deploy", command_of_service, "make a handler into a function of the service"},
    {"invoke", command_of_service, "call a function"},
    {"event", command_of_service, "call a function asynchronously, or see to dead letters"},
    {"update", command_of_service, "change some of a function's settings"},
    {"rollback", command_of_service, "go back to a function's previous version"},
    {"undeploy", command_of_service, "remove a function"},
    {"logs", command_of_service, "show a function's latest calls"},
    {"dump", command_of_service, "write a function's heap as HPROF, and sum it up"},
    {"ps", command_of_service, "list functions and their workers"},
    {"tenant", command_of_service, "add, list, show, change or remove tenants"},
    {"token", command_of_service, "add, list, rotate or revoke a tenant's tokens"},
    {"export", command_of_service, "write a service's tenants, functions and events to a file"},
    {"import", command_of_service, "add those of such a file to a service"},
};

static void print_usage(FILE *stream)
{
    fputs("usage: cordon COMMAND ...\n\n", stream);
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        fprintf(stream, "  %-8s %s\n", commands[index].name, commands[index].usage);
}

static int dispatch(const Site *site, int count, char **words)
{
    const char *name = count > 0 ? words[0] : "";
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        if (text_equal(name, commands[index].name))
            return commands[index].run(site, count - 1, words + 1);
    if (text_equal(name, "--version") || text_equal(name, "-version"))
        return command_run(site, count, words);
    if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
        print_usage(stdout);
        return 0;
    }
    if (count > 0)
        fprintf(stderr, "cordon: unknown command '%s'\n", name);
    print_usage(stderr);
    return EXIT_INTERNAL;
}

int main(int count, char **words)
{
    Problem problem;
    Site site;
    int exit_status = EXIT_INTERNAL;
    console_prepare();
    if (site_find(&site, &problem) == STATUS_OK)
        exit_status = dispatch(&site, count - 1, words + 1);
    else
        fprintf(stderr, "cordon: %s\n", problem.text);
    site_free(&site);
    return exit_status;
}

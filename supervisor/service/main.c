/* cordon-service: `cordon serve` and its clients, to which `cordon` hands its words. */
#include "shared/verdict.h"
#include "supervisor/cli/console.h"
#include "supervisor/service/client/commands.h"
#include "supervisor/service/service.h"

int main(int count, char **words)
{
    Problem problem;
    Site site;
    int exit_status = EXIT_INTERNAL;
    console_prepare();
    if (site_find(&site, &problem) != STATUS_OK)
        fprintf(stderr, "cordon: %s\n", problem.text);
    else if (count < 2)
        fputs("cordon-service is started by 'cordon', not by hand\n", stderr);
    else if (text_equal(words[1], "serve"))
        exit_status = service_run(&site, count - 2, words + 2);
    else
        exit_status = client_run(&site, count - 1, words + 1);
    site_free(&site);
    return exit_status;
}

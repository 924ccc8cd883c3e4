/* supervisor/cli/commands.h: the commands of `cordon`. Each takes the words after its name, and returns the exit
 * status. */
#ifndef CORDON_SUPERVISOR_CLI_COMMANDS_H
#define CORDON_SUPERVISOR_CLI_COMMANDS_H

#include "supervisor/cli/site.h"

int command_run(const Site *site, int count, char **words);
/* `cordon image create PATH`: the same words, and an image of the run. */
int command_run_for_image(const Site *site, const char *path, int count, char **words);
int command_policy(const Site *site, int count, char **words);
int command_image(const Site *site, int count, char **words);
int command_doctor(const Site *site, int count, char **words);

#endif

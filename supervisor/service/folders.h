/* supervisor/service/folders.h: the two folders of the service, and the user that it runs as.
 *
 * The state folder holds the store and the admin token, and stays with whoever started the service. The work folder
 * is a temporary one of the user that it runs as, whose path brokers can follow even if the state is in the home of
 * root. */
#ifndef CORDON_SUPERVISOR_SERVICE_FOLDERS_H
#define CORDON_SUPERVISOR_SERVICE_FOLDERS_H

#include "shared/status.h"

MUST_CHECK Status folders_make_state(Problem *problem);

/* Makes the token if there is none. The caller frees it. */
MUST_CHECK Status folders_admin_token(char **token, Problem *problem);

/* The last step that uses the state folder by its path. If the process is root, it becomes the configured user. It
 * removes the work folder that a killed service left, and makes `service.site.temporary` a new one. */
MUST_CHECK Status folders_enter_work(Problem *problem);
void folders_remove_work(void);

/* The token in a state folder, for clients too. The caller frees it. */
MUST_CHECK Status admin_token_read(const char *state, char **token, Problem *problem);

#endif

/* supervisor/service/client/class_path.h: uploads a class path as jars. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLIENT_CLASS_PATH_H
#define CORDON_SUPERVISOR_SERVICE_CLIENT_CLASS_PATH_H

#include "supervisor/cli/site.h"

#include <jansson.h>

/* Adds a digest for each jar. A folder is packed into one. A .zip or a folder may have the layout of AWS Lambda: the
 * jars in its lib/ then follow it, in the order of their names. */
MUST_CHECK Status class_path_upload(const Site *site, const char *class_path, json_t *digests, Problem *problem);

#endif

/* supervisor/service/client/export.h: the file of `cordon export`, which has one JSON object on each line.
 *
 * The first is {"kind": "cordon-export", "format"} and the last {"kind": "end", "entries"}. Each between them has a
 * "kind" and a "tenant", and comes after all that it refers to. A `file` has its digest as "name", and "base64". The
 * kinds `tenant`, `function`, `event` and `dead_letter` have a "record", and a function has a "name". */
#ifndef CORDON_SUPERVISOR_SERVICE_CLIENT_EXPORT_H
#define CORDON_SUPERVISOR_SERVICE_CLIENT_EXPORT_H

#define EXPORT_MARK "cordon-export"
enum { EXPORT_FORMAT = 1 };

#endif

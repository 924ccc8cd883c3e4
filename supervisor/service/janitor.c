#include "supervisor/service/janitor.h"

#include "supervisor/files/scratch.h"
#include "supervisor/service/errands.h"

static LANE(lane, 1);

static Status remove_folder(Errand *errand)
{
    scratch_remove(document_text(errand->order, "path"), (int)document_integer(errand->order, "directory"));
    return STATUS_OK;
}

/* The user may be out of processes, so that there is no thread. */
static void on_done(void *owner, Errand *errand)
{
    if (errand->status != STATUS_OK)
        remove_folder(errand);
}

void janitor_remove(const char *path, int directory)
{
    json_t *order = json_pack("{so si}", "path", json_string_nocheck(path), "directory", directory);
    errand_start(&lane, (Errand){.work = remove_folder, .order = order, .done = on_done});
}

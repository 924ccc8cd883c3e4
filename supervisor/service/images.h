/* supervisor/service/images.h: the images from which the service's workers start.
 *
 * A function's image is a cache. It is a file without a name in the work folder, so it goes with the process, and it
 * takes up what its tenant's files leave of the storage quota. */
#ifndef CORDON_SUPERVISOR_SERVICE_IMAGES_H
#define CORDON_SUPERVISOR_SERVICE_IMAGES_H

#include "supervisor/images/image.h"
#include "supervisor/service/tenants.h"

/* Opens the JDK's images, and makes those that are missing, so it comes before any change of user. */
MUST_CHECK Status images_open(Problem *problem);
void images_close(void);

/* IMAGE_BOOT or IMAGE_COMPILER; NULL if workers must start without. */
const Image *images_of_library(ImageKind kind);

/* Fails once the worker program or the JDK has been replaced, after which no image fits a new worker. */
MUST_CHECK Status images_check_current(Problem *problem);

/* All zeros is no image. */
typedef struct FunctionImage {
    Image file;      /* Open for reading only. */
    uint64_t charge; /* See image_room. */
    Tenant *tenant;  /* NULL while there is no image. */
    TAILQ_ENTRY(FunctionImage) in_tenant;
} FunctionImage;

/* One empty file, opened for the worker that is to write it and for those that will read it. */
typedef struct {
    Image writable;
    Image readable;
} FunctionDraft;

/* The caller ends with function_draft_close whatever the result. */
MUST_CHECK Status function_draft_open(FunctionDraft *draft, Problem *problem);
void function_draft_close(FunctionDraft *draft);
uint64_t function_draft_charge(const FunctionDraft *draft);

/* Takes over a draft whose writer is dead, in the place of the image that there was. Drops the tenant's other images
 * that no longer fit, starting with the one that was used longest ago. */
void function_image_adopt(FunctionImage *image, Tenant *tenant, FunctionDraft *draft);
void function_image_note_use(FunctionImage *image);

/* Workers that started from it are not disturbed. */
void function_image_drop(FunctionImage *image);

#endif

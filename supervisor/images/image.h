/* supervisor/images/image.h: image files, of which the supervisor reads and writes only the label.
 *
 * A worker writes the rest into a draft. The label is added after that worker has ended, and says what the image fits:
 * a worker is never handed one that was made by another build, for another JDK or processor, or from other inputs. */
#ifndef CORDON_SUPERVISOR_IMAGES_IMAGE_H
#define CORDON_SUPERVISOR_IMAGES_IMAGE_H

#include "shared/status.h"
#include "shared/text.h"

#include <sys/types.h>

typedef enum { IMAGE_BOOT = 1, IMAGE_COMPILER, IMAGE_PROGRAM } ImageKind;

typedef struct {
    uint8_t build[20]; /* The build id of cordon-worker. */
    uint32_t processor;
    uint64_t jdk_size; /* Of lib/modules, as is its time. */
    int64_t jdk_time;
    uint64_t jdk_home; /* A digest, as is the next. */
    uint64_t inputs;   /* The caller's to fill in; zero for none. So is the next. */
    uint64_t natives;  /* What the policy allows beyond the default. */
    uint64_t kind;
} ImageKey;

typedef struct {
    int descriptor;
    uint64_t size;
} Image;

typedef struct {
    Image image;
    char *path;
    char *destination;
    const StringList *launch; /* If the caller sets it: the words that start the program, for the label. */
} ImageDraft;

/* Adds bytes to a digest that starts as zero. It tells accidents apart, not forgeries. */
uint64_t image_digest(uint64_t digest, const void *bytes, size_t size);

MUST_CHECK Status image_key_find(ImageKind kind, const char *programs, const char *java_home, ImageKey *key,
                                 Problem *problem);

/* Returns STATUS_NOT_FOUND if there is no such file; otherwise a failure names the reason, but not the path. */
MUST_CHECK Status image_open(const char *path, const ImageKey *key, Image *image, Problem *problem);
void image_close(Image *image);

/* An image has holes. On a file system in RAM, a worker that touches one makes it a page, and gets SIGBUS if there is
 * no room. So there they are filled before any worker maps it, as image_open and image_draft_measure do themselves.
 * `image` is open for writing, and its writer has ended. image_room is what it takes up afterwards. */
MUST_CHECK Status image_fill_holes(const Image *image, Problem *problem);
uint64_t image_room(const Image *image);

/* The `launch` of an image's draft; no words if it had none, or too many for a label. A failure is as for image_open.
 */
MUST_CHECK Status image_read_launch(const char *path, StringList *words, Problem *problem);

/* Makes an empty file beside `destination`. Whatever the result, the caller ends with image_draft_close. */
MUST_CHECK Status image_draft_open(const char *destination, mode_t mode, ImageDraft *draft, Problem *problem);
/* Sets the size of a draft whose worker has ended, so that another can start from it. */
MUST_CHECK Status image_draft_measure(ImageDraft *draft, Problem *problem);
/* Labels the draft, whose worker has ended, and puts it in the place of its destination in one step. */
MUST_CHECK Status image_draft_commit(ImageDraft *draft, const ImageKey *key, Problem *problem);
/* Removes a draft that was not committed. */
void image_draft_close(ImageDraft *draft);

#endif

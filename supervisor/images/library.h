/* supervisor/images/library.h: the images that hold only the JDK, and that all runs share. The build puts them in the
 * folder `images` beside the programs. Those for another JDK or another user's build go in the user's cache. */
#ifndef CORDON_SUPERVISOR_IMAGES_LIBRARY_H
#define CORDON_SUPERVISOR_IMAGES_LIBRARY_H

#include "supervisor/cli/site.h"
#include "supervisor/images/image.h"

/* `kind` is IMAGE_BOOT or IMAGE_COMPILER throughout. */

/* Opens an image that fits. If there is none it makes one, which takes a second or more and needs console_prepare.
 * After a failure, workers can still start without. */
MUST_CHECK Status library_image_open(const Site *site, ImageKind kind, Image *image, Problem *problem);

/* Makes the image anew. */
MUST_CHECK Status library_image_make(const Site *site, ImageKind kind, Problem *problem);

/* For a run: `*image`, opened; or NULL if the options want none or there can be none. Only a failed warm-up is worth a
 * warning each time, and `cordon doctor` explains the rest. The caller closes `*image` in either case. */
const Image *library_image_for(const Site *site, ImageKind kind, const VmOptions *options, Image *image);

#endif

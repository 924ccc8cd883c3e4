/* shared/image_file.h: how an image file is divided between the supervisor and the worker.
 *
 *     0                       the label: written and read by the supervisor alone
 *     IMAGE_DIRECTORY_OFFSET  the worker's list of what follows. It starts with two uint64_t: the size of the code,
 *                             and how much of its start is in the base image instead
 *     IMAGE_CODE_OFFSET       compiled code, then the arenas */
#ifndef CORDON_SHARED_IMAGE_FILE_H
#define CORDON_SHARED_IMAGE_FILE_H

#include "shared/base.h"

#define IMAGE_DIRECTORY_OFFSET (16 * KIB)
#define IMAGE_CODE_OFFSET (64 * KIB)

#endif

/* worker/link/jimage.h: the JDK's module image, lib/modules, read in place. It is trusted like the JDK itself. */
#ifndef CORDON_WORKER_LINK_JIMAGE_H
#define CORDON_WORKER_LINK_JIMAGE_H

#include "worker/classfile/classfile.h"

typedef struct {
    const uint8_t *base;
    size_t size;
    const int32_t *redirects;
    const uint32_t *location_offsets;
    const uint8_t *locations;
    const char *strings;
    const uint8_t *resources;
    uint32_t table_length;
} Jimage;

/* Reads the header of an image that is in memory. Returns NULL, or what is wrong with it. */
MUST_CHECK const char *jimage_open(Jimage *image, const uint8_t *bytes, size_t size);

typedef enum { JIMAGE_FOUND, JIMAGE_MISSING, JIMAGE_COMPRESSED } JimageResult;

/* Finds the class file of `name`, such as java/lang/Object. */
JimageResult jimage_find_class(const Jimage *image, const char *module, const char *name, Span *bytes);

#endif

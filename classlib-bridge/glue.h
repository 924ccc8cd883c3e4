/* classlib-bridge/glue.h: the classes of classlib-bridge/glue/, which the build compiles as part of java.base and
 * embeds in the worker. */
#ifndef CORDON_CLASSLIB_BRIDGE_GLUE_H
#define CORDON_CLASSLIB_BRIDGE_GLUE_H

#include "shared/embedded.h"

/* Sorted by name, as strcmp orders them. */
extern const EmbeddedClass glue_classes[];
extern const size_t glue_class_count;

#endif

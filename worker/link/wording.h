/* worker/link/wording.h: classes, members and loaders as HotSpot's error messages name them.
 * Each result is a value, cut to fit, so `word_class(class).text` can be an argument of throw_new. Nothing here
 * collects or throws. */
#ifndef CORDON_WORKER_LINK_WORDING_H
#define CORDON_WORKER_LINK_WORDING_H

#include "worker/link/loader.h"

/* For a function that only builds an error: its buffers stay out of the frames of callers that recurse. */
#define THROWER __attribute__((noinline, cold))

typedef struct {
    char text[1024];
} Words;

/* java.lang.String, [Ljava.lang.String; */
Words word_class(const Class *class);
/* An internal name, with dots for slashes. */
Words word_name(const Symbol *name);
/* A field descriptor as source code has it: java.lang.String[] */
Words word_type(const char *descriptor);
/* A field descriptor of a reference as an internal name, and as Class.getName has it. */
Words word_internal_type(const char *descriptor);
Words word_type_name(const char *descriptor);
/* void java.lang.Thread.sleep(long, int); without a class's name if `owner` is NULL. */
Words word_signature(const Class *owner, const Symbol *name, const Symbol *descriptor);
Words word_method(const Method *method);
/* "class", "abstract class" or "interface". */
const char *word_kind(const Class *class);

/* 'app', or org.example.Loader @1b6d3586 */
Words word_loader(const Loader *loader);
/* "module java.base", or "unnamed module @0x1b6d3586". */
Words word_module(const Module *module);
/* "A is in unnamed module of loader 'app'", and with `parent` also ", parent loader 'platform'". */
Words word_place(const Class *class, bool parent);
/* "A and B are in ...", or the two places. */
Words word_places(const Class *first, const Class *second);

#endif

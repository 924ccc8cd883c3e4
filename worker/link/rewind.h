/* worker/link/rewind.h: the linker's part in a program image; see docs/images.md.
 *
 * Rewinding keeps the metadata that a run has made, and cuts every tie between it and that run's heap. A class that
 * lasts stays loaded and verified, and loses its mirror and its initialization. Any other class becomes dormant: no
 * loader knows it and none of its links is left, until a class is defined from the same bytes with the same
 * supertypes. That one is then the dormant class, at its old address, so code that mentions it can be used again. */
#ifndef CORDON_WORKER_LINK_REWIND_H
#define CORDON_WORKER_LINK_REWIND_H

#include "worker/link/link.h"

static inline bool class_lasts(const Class *class)
{
    return class_element(class)->lasting;
}

/* Also true of a class that was dormant once, and has been unloaded since. */
bool class_is_dormant(const Class *class);

/* Until link_seal, for a run that will become an image: a guest's classes lie together as the JDK's do, and so that
 * part of them is not freed if they are refused or unloaded. */
void link_pack_all(void);

/* Makes every class, and all that is initialized and linked now, part of what link_rewind returns to. */
void link_seal(void);

/* Whether constant-pool entry `index` is resolved, and stays so through link_rewind. */
bool link_entry_lasts(const Class *from, uint16_t index);

/* No Java code can run afterwards, and nothing can collect. */
void link_rewind(void);

/* The first thing to do in a VM that maps the result: gives each class that has lasted a mirror. May collect and throw.
 *
 * Until link_end_resumption, defining such a class again gives it its protection domain, and no failure to resolve is
 * remembered. */
MUST_CHECK bool link_begin_resumption(Thread *thread);
void link_end_resumption(void);

/* Whether a class has lasted, and waits to be defined again by a Java class loader. */
bool class_awaits_domain(const Class *class);

/* How many classes have been initialized since link_seal. */
uint32_t link_initialization_count(void);

#endif

/* classlib-bridge/function/generators.h: the library's random generators, in a state that runs more than once.
 * Neither function collects or throws. */
#ifndef CORDON_CLASSLIB_BRIDGE_FUNCTION_GENERATORS_H
#define CORDON_CLASSLIB_BRIDGE_FUNCTION_GENERATORS_H

/* Lists every generator in the heap whose sequence the guest has not chosen with a seed. */
void generators_find(void);

/* Gives each of them a new state from the kernel's entropy. */
void generators_reseed(void);

#endif

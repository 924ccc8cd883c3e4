/* classlib-bridge/function/pauses.h: time, for a function whose threads stand still between calls and in its image.
 * The clocks go on, so the library's periodic tasks are kept from making up for the runs that they missed. */
#ifndef CORDON_CLASSLIB_BRIDGE_FUNCTION_PAUSES_H
#define CORDON_CLASSLIB_BRIDGE_FUNCTION_PAUSES_H

#include <stdbool.h>

void pause_begin(void);
/* After image_restore, which has put the threads off for the pause so far. */
void pause_continue(void);
/* With `postpones`, every waiting thread has as long left to wait as when the pause began. */
void pause_end(bool postpones);

#endif

/* classlib-bridge/sun_nio_ch/selectors.h: what sockets must tell the selectors that watch them. */
#ifndef CORDON_CLASSLIB_BRIDGE_SUN_NIO_CH_SELECTORS_H
#define CORDON_CLASSLIB_BRIDGE_SUN_NIO_CH_SELECTORS_H

#include "shared/base.h"

/* Connecting swaps the kernel's socket for another, and epoll forgets the old one. This registers the new one wherever
 * the old one was. */
void selectors_follow_socket(int32_t number);

#endif

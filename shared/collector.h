/* shared/collector.h: the garbage collectors that a policy or an option can choose. */
#ifndef CORDON_SHARED_COLLECTOR_H
#define CORDON_SHARED_COLLECTOR_H

typedef enum {
    COLLECTOR_SERIAL,
    COLLECTOR_PARALLEL,
    COLLECTOR_PARNEW,
    COLLECTOR_CMS,
    COLLECTOR_G1,
    COLLECTOR_COUNT,
} CollectorKind;

#endif

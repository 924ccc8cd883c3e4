/* shared/units.h: sizes, times and counts as people write them. */
#ifndef CORDON_SHARED_UNITS_H
#define CORDON_SHARED_UNITS_H

#include "shared/status.h"

/* Times are in nanoseconds. */
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

typedef enum { UNIT_BYTES, UNIT_TIME, UNIT_COUNT } Unit;

/* Reads 256m, 256MiB, 1.5g, 500ms, 2 s and the like, in any letter case. A bare number is bytes or seconds. Returns
 * STATUS_OK with a value below 2^62, or STATUS_MALFORMED. */
MUST_CHECK Status units_parse(Unit unit, const char *text, uint64_t *value, Problem *problem);

typedef struct {
    char text[32];
} UnitText;

/* The shortest spelling that units_parse reads back as exactly `value`. */
UnitText units_format(Unit unit, uint64_t value);

#endif

/* Numbers as people read them. Each function returns its text by value. */
#ifndef KGATE_BASE_UNITS_H
#define KGATE_BASE_UNITS_H

typedef struct {
    char string[48];
} short_text;

short_text units_count(double count);     /* 294,912 */
short_text units_duration(double ns);     /* 1.33 ms */
short_text units_bytes(double bytes);     /* 38.8 MiB */
short_text units_factor(double factor);   /* 1.01×, 35.2×, 1,000× */
short_text units_change(double fraction); /* +20.0% for 0.2 */
short_text units_real(double value);      /* 0.00276 */

#endif

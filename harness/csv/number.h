/* Numbers as they are written around the world. */
#ifndef KGATE_CSV_NUMBER_H
#define KGATE_CSV_NUMBER_H

#include "csv/records.h"

/* Reads a cell whose decimal mark is '.' or ','. The other mark, a space, an apostrophe or an
 * underscore may separate thousands, at the proper places. NaN when it is no such number. */
double csv_number(csv_cell cell, char decimal_mark);

#endif

/* Until reports/ includes history/trends.h itself. */
#include "history/trends.h"

#define series_find(set, run, result, metric) ((void)(run), series_find(set, result, metric))

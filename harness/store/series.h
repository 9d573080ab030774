/* Until reports/ includes history/series.h itself. */
#include "history/series.h"

/* The nightly method as a filter, for scoring it on thousands of nights. A line in gives a line
 * out.
 *
 *   n JUDGED RUNS VALUE... TONIGHT  ->  SCREENED FAILS CREEPS
 *   p SCREEN A B A B...             ->  CONFIRMED CLEARED PAIRS, for pairs taken as `ab` takes them
 */
#include <stdio.h>

#include "ab/pairing.h"
#include "stats/nightly.h"

static bool judge_night(const double *numbers, size_t count) {
    nightly_series series = {numbers + 2, count - 3, .judged = (size_t)numbers[0]};
    double tonight = numbers[count - 1];
    nightly_limit limit;
    nightly_streak streak;
    nightly_creep creep;
    return nightly_find_limit(&series, &limit) &&
           printf("%d %d %d\n", nightly_is_beyond(&limit, tonight, limit.screen),
                  nightly_find_streak(&series, tonight, numbers[1] > 1, &streak) ||
                      (numbers[1] > 1 && nightly_is_beyond(&limit, tonight, limit.threshold)),
                  nightly_find_creep(&series, &creep)) > 0;
}

static bool judge_pairs(const double *numbers, size_t count) {
    pairing pairs = {.budget_ns = 1e18};
    failure why;
    bool sound = true;
    for (size_t at = 1; sound && at + 1 < count && pairs.state == PAIRING_GOES_ON; at += 2) {
        sound = pairing_add(&pairs, &numbers[at], 1, &why) == STATUS_OK;
    }
    nightly_limit limit = {.usual = 1, .screen = numbers[0]};
    printf("%d %d %zu\n", nightly_pairs_confirm(&limit, &pairs.comparison),
           nightly_pairs_clear(&limit, &pairs.comparison), pairing_count(&pairs));
    pairing_free(&pairs);
    return sound;
}

int main(void) {
    static char line[1 << 16];
    static double numbers[1024];
    while (fgets(line, sizeof line, stdin)) {
        size_t count = 0;
        for (char *at = line + 1; *at == ' ' && count < COUNT_OF(numbers); count++) {
            numbers[count] = strtod(at, &at);
        }
        if (count < 3 || !(line[0] == 'n' ? judge_night : judge_pairs)(numbers, count)) {
            return 1;
        }
    }
    return 0;
}

#include "result/account.h"

const time_part_info time_part_table[TIME_PARTS] = {
    [TIME_COMPUTE] = {"compute", "compute"},
    [TIME_COMMUNICATION] = {"communication", "communication"},
    [TIME_COPIES] = {"copies", "copies"},
    [TIME_AWAITING_LAUNCH] = {"launch", "waiting for a launch"},
    [TIME_AFTER_WAIT] = {"after_wait", "after a wait"},
    [TIME_DATA_LOADER] = {"data_loader", "the data loader"},
    [TIME_COMPILING] = {"compiling", "compiling"},
    [TIME_ALLOCATING] = {"allocating", "allocating"},
    [TIME_ELSEWHERE] = {"elsewhere", "another stream or process"},
    [TIME_UNKNOWN] = {"unknown", "unknown"},
};

/* The log of the files that a command used: records of one letter, an absolute path and a NUL.
 * Every process of the command appends to the one file, each record in one write. */
#ifndef KGATE_AB_LIBRARY_RECORD_H
#define KGATE_AB_LIBRARY_RECORD_H

#define FOOTPRINT_LIBRARY "lib/kgate/libkgate-footprint.so"
#define FOOTPRINT_LOG_VARIABLE "KGATE_FOOTPRINT"
/* Set while a checkout runs: the working tree, and the checkout that stands in for it. */
#define REDIRECT_FROM_VARIABLE "KGATE_REDIRECT_FROM"
#define REDIRECT_TO_VARIABLE "KGATE_REDIRECT_TO"

enum {
    RECORD_READ = 'R',
    RECORD_RAN = 'X', /* a program or a shared library */
    RECORD_WROTE = 'W',
    RECORD_LOOKED = 'L', /* asked about it, or failed to open it */
    RECORD_LISTED = 'D',
    RECORD_NETWORK = 'N', /* its path is "/" */
};

#endif

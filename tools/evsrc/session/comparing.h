/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whether the weights of two recordings mean the same. */
#ifndef SESSION_COMPARING_H
#define SESSION_COMPARING_H

#include "profile/profile.h"

struct compared {
	const char *name; /* of its file or files */
	const struct profile *profile;
	const struct measure *measure; /* the main one */
};

/* Returns 0, after a notice for each doubt; or an exit status, after the reason. */
int check_comparable(const struct compared *before, const struct compared *after);

#endif

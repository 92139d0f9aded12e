/* SPDX-License-Identifier: MIT */
/* The functions that the adapter stands in front of. */
#pragma once

#define INTERPOSED __attribute__((visibility("default")))

/* Also finds what was loaded with RTLD_LOCAL. Returns NULL if there is no such symbol. */
void *next_symbol(const char *name);

#define NEXT(function)                                                          \
	({                                                                      \
		static __typeof__(function) *_Atomic next_;                     \
		if (!next_)                                                     \
			next_ = (__typeof__(function) *)next_symbol(#function); \
		(__typeof__(function) *)next_;                                  \
	})

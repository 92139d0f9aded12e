/* SPDX-License-Identifier: MIT */
/* The fields of a trace event, but for those that all events have. They are sdt's arguments. */
#pragma once

#include "tools/kernel/btf/symbol.h"

struct event_field {
	char declaration[256]; /* such as "char comm[16]" or "__data_loc char[] name" */
	char name[128];
	char type[256]; /* the declaration without the name */
	uint64_t offset, size;
	bool is_signed, is_array;
	bool is_location; /* it only says where its data lies, behind the fields */
};

typedef VECTOR(struct event_field) field_list;

/* Adds those of a format file (formats.h). */
void fields_of_format(const char *text, size_t size, field_list *out);

/*
 * BTF has a struct trace_event_raw_CLASS for each class of events, but does not say which class an
 * event belongs to. So it gives the fields only of an event whose class has the event's name.
 */
#define EVENT_RECORD_PREFIX "trace_event_raw_"

/* Adds those of that struct. */
void fields_of_record(const struct btf_reader *btf, uint32_t record, field_list *out);

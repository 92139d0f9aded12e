// SPDX-License-Identifier: MIT
#include "libdtrace/hook/imports.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_INDEX ELF64_R_SYM
#else
#define SYMBOL_INDEX ELF32_R_SYM
#endif

struct library {
	uintptr_t inside, base;
	const ElfW(Dyn) * dynamic;
	uintptr_t relro, relro_end; /* the pages that the dynamic linker has made read-only */
	void (*replaced)(void);	    /* what the last slot that was filled had held */
};

static int take_if_inside(struct dl_phdr_info *info, size_t size, void *arg)
{
	const uintptr_t page_mask = -(uintptr_t)sysconf(_SC_PAGESIZE);
	struct library *out = arg, seen = { .base = info->dlpi_addr };
	bool found = false;

	for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
	     part++) {
		uintptr_t start = info->dlpi_addr + part->p_vaddr;

		if (part->p_type == PT_LOAD) {
			found |= out->inside - start < part->p_memsz;
		} else if (part->p_type == PT_DYNAMIC) {
			seen.dynamic = (const ElfW(Dyn) *)start;
		} else if (part->p_type == PT_GNU_RELRO) {
			seen.relro = start & page_mask;
			seen.relro_end = (start + part->p_memsz) & page_mask;
		}
	}
	if (found)
		*out = seen;
	return found;
}

static uintptr_t number_of(const struct library *library, int tag)
{
	const ElfW(Dyn) *entry = library->dynamic;

	while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* Only on some machines has the dynamic linker added the base already. */
static const char *address_of(const struct library *library, int tag)
{
	uintptr_t value = number_of(library, tag);

	return (const char *)(value && value < library->base ? library->base + value : value);
}

/*
 * Counts the slots that the @table names, and fills them if @write is set. If it is not, only those
 * that lead out of the library count.
 */
static size_t visit_slots(struct library *library, const struct redirection *table, bool write)
{
	const ElfW(Sym) *symbols = (const ElfW(Sym) *)address_of(library, DT_SYMTAB);
	const char *strings = address_of(library, DT_STRTAB);
	const struct {
		int start, size;
		size_t step;
	} lists[] = {
		{ DT_JMPREL, DT_PLTRELSZ,
		  number_of(library, DT_PLTREL) == DT_RELA ? sizeof(ElfW(Rela)) :
							     sizeof(ElfW(Rel)) },
		{ DT_RELA, DT_RELASZ, sizeof(ElfW(Rela)) },
		{ DT_REL, DT_RELSZ, sizeof(ElfW(Rel)) },
	};
	size_t count = 0;

	for (size_t i = 0; symbols && strings && i < sizeof(lists) / sizeof(*lists); i++) {
		const char *list = address_of(library, lists[i].start);

		for (size_t at = 0, size = number_of(library, lists[i].size); list && at < size;
		     at += lists[i].step) {
			const ElfW(Rel) *slot = (const ElfW(Rel) *)(list + at);
			const ElfW(Sym) *symbol = &symbols[SYMBOL_INDEX(slot->r_info)];
			const char *name = strings + symbol->st_name;
			const struct redirection *r = table;

			while (*name && r->name && strcmp(r->name, name) != 0)
				r++;
			if (!*name || !r->name)
				continue;
			count += write || symbol->st_shndx == SHN_UNDEF;
			if (write) {
				void (**target)(void) = (void *)(library->base + slot->r_offset);

				library->replaced = *target;
				*target = r->replacement;
			}
		}
	}
	return count;
}

static bool protect(const struct library *library, int protection)
{
	return library->relro == library->relro_end ||
	       mprotect((void *)library->relro, library->relro_end - library->relro, protection) ==
		       0;
}

/* NOLINTEND(performance-no-int-to-ptr) */

static bool fill_slots(struct library *library, const struct redirection *table)
{
	size_t count;

	if (!dl_iterate_phdr(take_if_inside, library) || !protect(library, PROT_READ | PROT_WRITE))
		return false;
	count = visit_slots(library, table, true);
	return protect(library, PROT_READ) && count;
}

bool imports_redirect(const void *inside, const struct redirection *table)
{
	return fill_slots(&(struct library){ .inside = (uintptr_t)inside }, table);
}

bool imports_replace(const void *inside, struct redirection one, void (**replaced)(void))
{
	const struct redirection table[] = { one, { NULL, NULL } };
	struct library library = { .inside = (uintptr_t)inside };
	const bool is_done = fill_slots(&library, table);

	*replaced = library.replaced;
	return is_done;
}

bool imports_include(const void *inside, const char *name)
{
	const struct redirection table[] = { { name, NULL }, { NULL, NULL } };
	struct library library = { .inside = (uintptr_t)inside };

	return dl_iterate_phdr(take_if_inside, &library) && visit_slots(&library, table, false);
}

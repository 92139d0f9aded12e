// SPDX-License-Identifier: MIT
/* Notes the modules that a script names for a type or a symbol, and the members that it uses. */
#pragma once

/* Call it once the adapter has attached, whose hooks then come after these. */
void types_attach(void);

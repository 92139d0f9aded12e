fbt::f3:entry, fbt::f2:entry, f*::in_module:, fbt:other:in_module:entry, fbt::in_mod*:return, fbt::nowhere:entry,
fbt:extr?:in_module:entry, fbt::vfs_raed:entry, io:::strat {}

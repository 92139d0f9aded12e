fbt::kmem_cache_alloc_noprof:entry { @ = count(); }

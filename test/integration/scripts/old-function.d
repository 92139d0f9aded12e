rawfbt::kmem_cache_alloc:entry { @ = count(); }

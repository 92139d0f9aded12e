fbt::vfs_rmdir:entry { trace(arg1); } fbt::vfs_rmdir:return { trace(arg1); }

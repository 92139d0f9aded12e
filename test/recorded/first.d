fbt::vfs_mkdir:entry { trace(arg0); }

/* 6.1 keeps them as structs. */
BEGIN { trace(((struct inode *)arg0)->i_mtime.tv_sec); }

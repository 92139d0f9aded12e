/* 6.12 keeps an inode's times as seconds and nanoseconds. */
BEGIN { trace(((struct inode *)arg0)->i_mtime_sec); }

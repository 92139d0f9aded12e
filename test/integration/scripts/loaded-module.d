fbt:xfs:xfs_readsb:entry { trace(((struct xfs_mount *)arg0)->m_sb.sb_blocksize); }

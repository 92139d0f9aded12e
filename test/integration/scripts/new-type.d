BEGIN { trace(sizeof(struct mnt_idmap)); }

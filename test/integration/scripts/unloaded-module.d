BEGIN { trace(((struct rds`rds_message *)arg0)->m_inc.i_hdr.h_len); }

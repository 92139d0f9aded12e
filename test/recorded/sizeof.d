BEGIN { trace(sizeof(struct udphr)); }

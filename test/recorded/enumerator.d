BEGIN { trace(NEVER_SEEN); }

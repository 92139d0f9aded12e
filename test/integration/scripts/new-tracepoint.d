rawtp:::block_io_start { trace(args[0]->__sector); }

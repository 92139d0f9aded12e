rawtp:::sched_switch { trace(args[2]->pid); }

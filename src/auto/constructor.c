/* Does nothing unless the KPROF_* variables ask for a session. */
void kprof_start_from_environment(void);

/* The first priority that is not reserved, so that kernels launched by the program's own static
   initialisers are seen too. */
__attribute__((constructor(101))) static void start_kprof(void) { kprof_start_from_environment(); }

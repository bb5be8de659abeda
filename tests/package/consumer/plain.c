#include <stdio.h>

#include <kprof/kprof.h>

int main(void) { return puts(kprof_version()) < 0; }

// With KPROF_DISABLE the macro is gone, arguments and all.
#define KPROF_DISABLE
#include "kprof/range.hpp"

int main() {
  int evaluated = 0;
  KPROF_RANGE("gone", {{"n", ++evaluated}});
  return evaluated;
}

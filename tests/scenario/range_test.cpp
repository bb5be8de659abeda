#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

TEST_CASE("a range with no session does nothing") {
  create_context();
  simulator::reset_calls();
  {
    const Range range("idle");
    run(Idle::first);
  }
  CHECK(simulator::direct_calls() == 0);
}

#include <iostream>

#include <kprof/kprof.hpp>

__global__ void work() {}

int main() {
  kprof::Session session;
  {
    const kprof::Range range("work");
    work<<<3, 64>>>();
  }
  std::cout << session.report().at("work")["sm__warps_launched.sum"] << " warps\n";

  // The exception's type must match across the library's boundary.
  try {
    static_cast<void>(session.report().at("missing"));
  } catch (const kprof::Error&) {
    std::cout << "caught\n";
  }
}

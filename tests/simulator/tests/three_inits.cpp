#include <cuda.h>

#include <cstdio>

int main() {
  const int first = cuInit(0);
  const int second = cuInit(0);
  std::printf("%d %d %d\n", first, second, static_cast<int>(cuInit(0)));
}

#include "../../../capi/call.hpp"

#include <pthread.h>

#include <thread>

#include "support/c_api.hpp"

using namespace std::string_literals;
using kprof::capi::Call;

TEST_CASE("each kind of exception becomes its result") {
  CHECK_FAILS(Call("f").run([] { throw kprof::Error("as it is"); }), KPROF_ERROR, "as it is");
  CHECK_FAILS(Call("f").run([] { throw std::bad_alloc(); }), KPROF_ERROR_NO_MEMORY, "f: out of memory");
  CHECK_FAILS(Call("f").run([] { throw std::range_error("odd"); }), KPROF_ERROR_INTERNAL, "f: odd");
  CHECK_FAILS(Call("f").run([] { throw 1; }), KPROF_ERROR_INTERNAL, "no std::exception");
}

TEST_CASE("a message too long for the buffer is cut") {
  Call("f").run([] { throw kprof::Error(std::string(100000, 'x')); });
  CHECK(kprof_last_error() == std::string(8191, 'x'));
}

TEST_CASE("each thread has its own last error, which a success leaves alone") {
  CHECK(kprof_options_create(nullptr) == KPROF_ERROR_ARGUMENT);
  std::string before;
  std::thread([&] {
    before = kprof_last_error();
    kprof_range_filter_create(nullptr);
  }).join();
  CHECK(before.empty());
  kprof_format format = 0;
  KPROF_OK(kprof_parse_format("csv", &format));
  CHECK(format == KPROF_FORMAT_CSV);
  CHECK(kprof_last_error() == "kprof_options_create: `options` is null"s);
}

TEST_CASE("a thread may exit from inside a callback") {
  bool returned = false;
  std::thread([&] {
    Call("f").run([] { pthread_exit(nullptr); });
    returned = true;
  }).join();
  CHECK_FALSE(returned);
}

TEST_CASE("a number that is no enumerator is refused") {
  CHECK(kprof_status_to_string(KPROF_STATUS_LAUNCH_FAILED) == "launch_failed"s);
  CHECK(kprof_mark_to_string(KPROF_MARK_GRAPH_NODE) == "graph_node"s);
  for (const int32_t number : {-1, 0, 3, 64}) CHECK_FALSE(kprof_mark_to_string(number));
  CHECK_FALSE(kprof_mode_to_string(256));

  Owned<kprof_options, kprof_options_destroy> options;
  KPROF_OK(kprof_options_create(options.out()));
  CHECK_FAILS(kprof_options_mode(options, 99), KPROF_ERROR_ARGUMENT,
              "kprof_options_mode: 99 is not a kprof_mode");
  CHECK_FAILS(kprof_options_set(options, "mode", "fast"), KPROF_ERROR, "timeline");
}

TEST_CASE("a range with a null name or label is null, and says why") {
  CHECK(kprof_range_begin(nullptr) == nullptr);
  CHECK(kprof_last_error() == "kprof_range_begin: `name` is null"s);
  const kprof_label label{"n", nullptr};
  CHECK(kprof_range_begin_with_labels("r", &label, 1) == nullptr);
  CHECK_CONTAINS(kprof_last_error(), "`labels[0]`");
}

// All that a new mode takes: a collector, and its row for the table of modes. This one counts threads.
#include "scenario.hpp"
#include "session/process.hpp"
#include "session/read_settings.hpp"

namespace {

using namespace kprof;

class ThreadCounter final : public collect::Collector {
 public:
  static constexpr collect::CollectorTraits own_traits = [] {
    collect::CollectorTraits wanted;
    wanted.filters_launches = true;
    return wanted;
  }();

  [[nodiscard]] const collect::CollectorTraits& traits() const override { return own_traits; }
  void open(const std::shared_ptr<collect::BoundRange>& /*range*/) override {}
  void before(collect::Work& /*work*/) override {}
  void flush() override {}
  void release(collect::Context& /*context*/) override {}

  void after(collect::Work& work, bool /*succeeded*/) override {
    const base::Lock lock(mutex_);
    for (const auto& range : work.ranges)
      threads_[range.get()] += work.call.grid.size() * work.call.block.size();
  }

  void close(const std::shared_ptr<collect::BoundRange>& range) override {
    Record::Data record = range->start_record();
    record.values.set("threads", static_cast<double>(take_threads(*range)));
    range->sink->add(std::move(record));
  }

 private:
  std::uint64_t take_threads(const collect::BoundRange& range) {
    const base::Lock lock(mutex_);
    const auto counted = threads_.extract(&range);
    return counted.empty() ? 0 : counted.mapped();
  }

  base::Mutex mutex_;
  std::map<const collect::BoundRange*, std::uint64_t> threads_ KPROF_GUARDED_BY(mutex_);
};

collect::CollectorFactories threads_mode(const collect::Settings& /*settings*/) {
  return {ThreadCounter::own_traits, [](collect::Services&) { return std::make_shared<ThreadCounter>(); },
          nullptr, nullptr};
}

}  // namespace

TEST_CASE("a collector that the engine has never heard of gets ranges, paths and filters") {
  using scenario::Idle;
  scenario::create_context();
  const auto settings = session::explicit_settings(Options().mode(Mode::kernels).filter("first"));
  const auto engine = session::start_session(settings, threads_mode);
  {
    KPROF_RANGE("outer");
    scenario::run(Idle::first, 2);
    KPROF_RANGE("inner");
    scenario::run(Idle::first, 3);
    scenario::run(Idle::second, 100);
  }
  session::stop_session(*engine);
  const Report report = engine->report(false);
  CHECK(report.at("outer/inner")["threads"] == 3 * 32);
  CHECK(report.at("outer")["threads"] == 5 * 32);
}

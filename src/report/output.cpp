#include "report/output.hpp"

#include <system_error>

#include "report/places.hpp"
#include "report/standard_streams.hpp"
#include "text/strings.hpp"

namespace kprof::report {

struct Output::State {
  // Joins the sessions on its path, unless it is one of them.
  SharedFile& file() {
    if (!place->open) {
      place->hold.close();
      Claim claim = claim_path(place->path);
      place->path = claim.path;
      trouble = claim.diversion;
      place->open = std::make_unique<SharedFile>(std::move(claim), head, place->finished);
    }
    if (!std::exchange(joined, true)) ++place->sessions;
    path = place->path;
    return *place->open;
  }

  void leave() {
    if (!std::exchange(joined, false) || --place->sessions > 0 || place->open->unsaved()) return;
    Claim& claim = place->open->claim();
    if (place->finished && !claim.target.stream) places->hold(*place, claim.target.path);
    claim.release();
    place->open.reset();
  }

  template <class Change>
  void edit(const Change& change) {
    const std::lock_guard lock(Places::mutex());
    if (inherited()) return;
    change(file());
    const int cause = place->open->flush();
    if (cause == 0 || std::exchange(failed_before, true)) return;
    trouble = {"journal_failed",
               "cannot write the journal of " + text::quote(path) + ": " +
                   std::generic_category().message(cause) +
                   "; records wait in memory, where a crash would lose them",
               "Free some space, or choose an output path on another disk."};
  }

  [[nodiscard]] bool inherited() const { return places != Places::current(); }

  Places* places = nullptr;
  Place* place = nullptr;
  Report::Data head;
  std::string path;
  std::int64_t time_shift = 0;
  std::optional<Diagnostic> trouble;
  bool joined = false;
  bool failed_before = false;
};

Output::Output(std::string_view pattern, const Report::Data& head) : state_(std::make_unique<State>()) {
  const std::string wanted = resolve_output_path(pattern);
  state_->head.producer = head.producer;
  state_->head.run = head.run;
  state_->head.run.labels = normalised(head.run.labels);
  {
    const std::lock_guard lock(Places::mutex());
    state_->places = Places::current();
    state_->place = &state_->places->by_target[find_target(wanted).path];
    if (state_->place->path.empty()) state_->place->path = wanted;
  }
  add(head.producer);
}

Output::~Output() {
  const std::lock_guard lock(Places::mutex());
  if (!state_->inherited()) state_->leave();
}

const std::string& Output::path() const { return state_->path; }

void Output::add(const Producer& producer) {
  state_->edit([&](SharedFile& file) { file.add(producer); });
}

void Output::add(const Device& device) {
  state_->edit([&](SharedFile& file) { file.add(device); });
}

void Output::add(const MetricInfo& metric) {
  state_->edit([&](SharedFile& file) { file.add(metric); });
}

void Output::add(const Diagnostic& diagnostic) {
  state_->edit([&](SharedFile& file) { file.add(diagnostic); });
}

void Output::add(const Record& record) {
  state_->edit([&](SharedFile& file) { file.add(record, state_->head.run, state_->time_shift); });
}

void Output::add(const Curve& curve) {
  state_->edit([&](SharedFile& file) { file.add(curve, state_->time_shift); });
}

void Output::count_unread(std::int64_t change) {
  state_->edit([&](SharedFile& file) { file.count_unread(change); });
}

void Output::set_time_origin(std::uint64_t timestamp) {
  state_->edit([&](SharedFile& file) { state_->time_shift = file.time_shift(timestamp); });
}

std::optional<Diagnostic> Output::take_trouble() { return std::exchange(state_->trouble, std::nullopt); }

void Output::commit() {
  const std::lock_guard lock(Places::mutex());
  if (state_->inherited() || !state_->joined) return;
  state_->place->finished = state_->place->open->save();
  state_->leave();
}

}  // namespace kprof::report

namespace kprof {

void Report::save(const std::string& path) const {
  using report::Places;
  const std::string wanted = report::resolve_output_path(path);
  const report::Target target = report::find_target(wanted);
  const auto contents = [&](const report::TextSink& out) { report::write_json(out, *data_); };
  if (target.stream) return report::write_target(target, contents);

  const std::lock_guard lock(Places::mutex());
  auto& places = Places::current()->by_target;
  if (const auto own = places.find(target.path); own != places.end()) {
    if (own->second.open) return report::write_target(own->second.open->claim().target, contents);
    own->second.hold.close();
  }
  report::Claim claim = report::claim_path(wanted);
  try {
    report::write_target(claim.target, contents);
  } catch (...) {
    if (claim.journal.status().st_size == 0) claim.release();  // a dead run's may be all that there is
    throw;
  }
  claim.release();
  if (claim.diversion) report::print_diagnostic(*claim.diversion);
}

}  // namespace kprof

#include "collect/replay_state.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>

#include "collect/this_run.hpp"
#include "nvidia/libraries.hpp"
#include "report/files.hpp"
#include "report/output_path.hpp"
#include "text/strings.hpp"

namespace kprof::collect {
namespace {

// The file is this, in the machine's byte order, and then the counter image.
struct ReplayHeader {
  std::uint64_t program;
  std::uint64_t gpu;
  std::uint64_t metrics;
  std::uint64_t passes_done;
  std::uint64_t signature;
  std::uint64_t pass_index;
  std::uint64_t nesting_level;
};

template <class Item>
std::string_view as_text(const Item* items, std::size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(Item)};
}

std::string state_file_name(int device) {
  static auto* const mutex = new std::mutex;
  static auto* const made = new std::map<int, int>;
  const std::lock_guard lock(*mutex);
  return "rank" + std::to_string(report::process_rank().value_or(0)) + "-gpu" + std::to_string(device) + "-" +
         std::to_string((*made)[device]++) + ".passes";
}

}  // namespace

ReplayState::ReplayState(const std::string& folder, int device, const nvidia::CounterConfig& config)
    : path_(folder + "/" + state_file_name(device)),
      program_(program_fingerprint()),
      gpu_(text::stable_hash(nvidia::device_uuid(device))),
      metrics_(text::mix_hash(text::stable_hash(text::join(config.metrics(), ",")),
                              static_cast<std::uint64_t>(nvidia::cupti_version()))) {}

std::optional<ReplayState::Saved> ReplayState::load() const {
  const auto refuse = [&](const std::string& problem) {
    return Error("the replay state " + path_ + " " + problem +
                 "; delete it to start again, or choose another folder with KPROF_REPLAY_STATE");
  };
  std::ifstream file(path_, std::ios::binary);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw refuse(std::string("cannot be read: ") + std::strerror(errno));
  const std::string contents(std::istreambuf_iterator<char>(file), {});

  // CUPTI trusts the image, so nothing but the very bytes that were saved may reach it.
  ReplayHeader header{};
  std::uint64_t checksum = 0;
  if (contents.size() < sizeof header + sizeof checksum) throw refuse("is damaged");
  const std::string_view body = std::string_view(contents).substr(sizeof checksum);
  std::memcpy(&checksum, contents.data(), sizeof checksum);
  std::memcpy(&header, body.data(), sizeof header);
  if (checksum != text::stable_hash(body)) throw refuse("is damaged");
  if (header.program != program_)
    throw refuse("comes from another program, another build or other arguments");
  if (header.gpu != gpu_) throw refuse("comes from another GPU");
  if (header.metrics != metrics_) throw refuse("comes from another metric set or another CUPTI");
  return Saved{
      static_cast<int>(header.passes_done),
      header.signature,
      {header.pass_index, header.nesting_level, nvidia::Bytes(body.begin() + sizeof header, body.end())}};
}

void ReplayState::save(const Saved& saved) const {
  const nvidia::ReplayPosition& position = saved.position;
  const ReplayHeader header{program_,
                            gpu_,
                            metrics_,
                            static_cast<std::uint64_t>(saved.passes_done),
                            saved.signature,
                            position.pass_index,
                            position.nesting_level};
  const std::string_view image = as_text(position.image.data(), position.image.size());
  const std::uint64_t checksum = text::stable_hash(image, text::stable_hash(as_text(&header, 1)));
  report::make_parent_folders(path_);
  report::write_target({path_}, [&](const report::TextSink& write) {
    write(as_text(&checksum, 1));
    write(as_text(&header, 1));
    write(image);
  });
}

void ReplayState::remove() const { unlink(path_.c_str()); }

}  // namespace kprof::collect

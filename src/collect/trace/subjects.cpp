#include "collect/trace/subjects.hpp"

#include <algorithm>

#include "analyze/findings/findings.hpp"
#include "base/text/strings.hpp"
#include "collect/core/kernel_tally.hpp"
#include "collect/core/launch_config.hpp"
#include "model/launch_key.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof::collect {
namespace {

// Ranges with ever new names would grow the cache for good.
constexpr std::size_t most_shared_subjects = 16384;
constexpr std::size_t most_counted_nodes = 262144;

std::uint64_t hash_key(const Work& work, const void* name, Dim3 grid, Dim3 block) {
  return model::hash_shape(text::mix_hash(work.path_hash, reinterpret_cast<std::uintptr_t>(name)), grid,
                           block);
}

const void* identity(const nvidia::Activity& activity, const Kernel* kernel) {
  return kernel != nullptr ? static_cast<const void*>(kernel) : activity.name;
}

std::shared_ptr<model::Subject> subject_at(const Work& work, const std::shared_ptr<const Kernel>& kernel,
                                           const char* other_name, Dim3 grid, Dim3 block) {
  auto subject = std::make_shared<model::Subject>();
  subject->name = kernel ? kernel->function : other_name;
  subject->path = *work.path;
  subject->kernel = kernel;
  subject->grid = grid;
  subject->block = block;
  return subject;
}

}  // namespace

std::shared_ptr<const Kernel> TraceSubjects::kernel(const char* symbol) {
  const std::string_view mangled = symbol != nullptr ? symbol : "";
  if (const auto known = by_symbol_.find(mangled); known != by_symbol_.end()) return known->second;
  const auto named = std::make_shared<const Kernel>(symbols::name_kernel(mangled));
  return by_symbol_.emplace(named->mangled, named).first->second;
}

std::shared_ptr<const Kernel> TraceSubjects::kernel(const std::shared_ptr<const Kernel>& launched) {
  auto& known = by_launched_[launched];
  if (!known) known = by_symbol_.emplace(launched->mangled, launched).first->second;
  return known;
}

const TraceSubjects::Shared& TraceSubjects::keep(std::uint64_t key, Shared shared) {
  if (shared_.size() >= most_shared_subjects) shared_.clear();
  return shared_.emplace(key, std::move(shared)).first->second;
}

const TraceSubjects::Shared& TraceSubjects::traced(const Work& work, const nvidia::Activity& activity,
                                                   const std::shared_ptr<const Kernel>& kernel) {
  std::uint64_t key = hash_key(work, identity(activity, kernel.get()), activity.grid, activity.block);
  key = model::hash_shape(key, activity.cluster, {});
  for (const int fact :
       {work.context->device.index, activity.registers_per_thread, activity.static_shared_memory,
        activity.dynamic_shared_memory, activity.shared_memory_config_size}) {
    key = text::mix_hash(key, static_cast<std::uint64_t>(fact));
  }
  if (const auto known = shared_.find(key); known != shared_.end()) return known->second;

  const auto subject = subject_at(work, kernel, activity.name, activity.grid, activity.block);
  auto findings = std::make_shared<std::vector<Finding>>();
  if (kernel) {
    subject->facts = analyze::launch_facts(work.context->device, traced_config(activity));
    // The findings use only the launch's own facts, because sampled averages may include other kernels.
    Record::Data example;
    example.kind = Kind::kernel;
    example.subject = subject;
    *findings = analyze::find_findings(example, &work.context->device);
  }
  return keep(key, {subject, findings});
}

const TraceSubjects::Shared& TraceSubjects::called(const Work& work) {
  const auto launched = work.kernel ? kernel(work.kernel) : nullptr;
  const char* kind = to_string(work.call.kind);
  const std::uint64_t key = hash_key(work, launched ? static_cast<const void*>(launched.get()) : kind,
                                     work.call.grid, work.call.block);
  if (const auto known = shared_.find(key); known != shared_.end()) return known->second;
  return keep(key, {subject_at(work, launched, kind, work.call.grid, work.call.block),
                    std::make_shared<std::vector<Finding>>()});
}

std::uint32_t TraceSubjects::next_node_occurrence(const Work& graph, const nvidia::Activity& node,
                                                  const Kernel* kernel) {
  // Once the counts have been forgotten, new ones start above them all, so that no key is given twice.
  if (nodes_seen_.size() >= most_counted_nodes) {
    nodes_seen_.clear();
    forgotten_node_count_ = highest_node_count_;
  }
  const std::uint64_t key = hash_key(graph, identity(node, kernel), node.grid, node.block);
  const std::uint32_t count = ++nodes_seen_.try_emplace(key, forgotten_node_count_).first->second;
  highest_node_count_ = std::max(highest_node_count_, count);
  return model::node_occurrence_base + count;
}

}  // namespace kprof::collect

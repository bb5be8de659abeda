#include "collect/core/launch_record.hpp"

#include "collect/core/launch_config.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::collect {
namespace {

std::shared_ptr<model::Subject> subject_of(const Work& work,
                                           const std::optional<nvidia::KernelAttributes>& attributes) {
  const nvidia::WorkCall& call = work.call;
  auto subject = std::make_shared<model::Subject>();
  *subject = {name_of(work), *work.path, {}, work.kernel, call.grid, call.block, {}};
  if (!work.kernel || !call.shape_known) return subject;

  subject->facts = analyze::launch_facts(work.context->device, called_config(call, attributes));
  return subject;
}

}  // namespace

const std::string& name_of(const Work& work) {
  static const auto* const graph = new std::string("graph");
  return work.kernel ? work.kernel->function : *graph;
}

std::optional<nvidia::KernelAttributes> attributes_of(const Work& work, Recorder& recorder) {
  try {
    if (work.kernel) return nvidia::kernel_attributes(work.call.function, work.context->device.index);
  } catch (const nvidia::Trouble& trouble) {
    recorder.diagnose(trouble);
  }
  return std::nullopt;
}

Record::Data start_record(const Work& work, const std::optional<nvidia::KernelAttributes>& attributes) {
  Record::Data launch;
  launch.subject = subject_of(work, attributes);
  launch.kind = work.call.kind;
  launch.launch_id = work.id;
  launch.occurrence = work.occurrence;
  launch.stream = work.stream;
  launch.device = static_cast<std::int16_t>(work.context->device.index);
  return launch;
}

}  // namespace kprof::collect

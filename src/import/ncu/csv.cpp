#include "import/ncu/csv.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text/strings.hpp"
#include "import/ncu/export.hpp"
#include "io/csv_rows.hpp"
#include "model/report_builder.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof::importers {
namespace {

// One launch of an export, once the decimal mark is known.
class ExportedLaunch {
 public:
  ExportedLaunch(const NcuLaunch& launch, bool decimal_comma) : launch_(launch) {
    for (const auto& [name, meanings] : launch.figures) {
      if (const auto value = decimal_comma ? meanings.comma : meanings.point) figures.emplace(name, *value);
    }
  }

  [[nodiscard]] std::string_view cell(std::string_view heading) const {
    const auto found = launch_.about.find(heading);
    return found == launch_.about.end() ? std::string_view() : found->second;
  }

  [[nodiscard]] std::string_view device_name() const {
    return launch_.device_name.empty() ? cell("device name") : launch_.device_name;
  }

  // A metric that is a count. Zero if it is absent.
  template <class Integer>
  [[nodiscard]] Integer count(std::string_view metric) const {
    const auto found = figures.find(metric);
    if (found == figures.end()) return 0;
    if (found->second < 0 || found->second >= static_cast<double>(std::numeric_limits<Integer>::max())) {
      io::refuse_line(launch_.line, text::quote(metric) + " cannot be " + text::number(found->second));
    }
    return static_cast<Integer>(found->second);
  }

  // A count that some forms give in a column of its own, and others as a metric.
  template <class Integer>
  [[nodiscard]] Integer count(std::string_view heading, std::string_view metric) const {
    if (cell(heading).empty()) return count<Integer>(metric);
    const auto number = read_whole_number(cell(heading), std::numeric_limits<Integer>::max());
    if (!number) refuse(heading, "a whole number");
    return static_cast<Integer>(*number);
  }

  // `(256, 1, 1)`, or from the metrics that start with `prefix`. Nothing if the export lacks it.
  [[nodiscard]] std::optional<Dim3> shape(std::string_view heading, const std::string& prefix) const {
    std::string_view sizes = cell(heading);
    if (sizes.empty()) {
      if (figures.count(prefix + "x") == 0) return std::nullopt;
      return Dim3{count<std::uint32_t>(prefix + "x"), std::max(count<std::uint32_t>(prefix + "y"), 1U),
                  std::max(count<std::uint32_t>(prefix + "z"), 1U)};
    }
    if (sizes.front() == '(' && sizes.back() == ')') sizes = sizes.substr(1, sizes.size() - 2);
    std::vector<std::uint32_t> parts;
    // A comma before a digit may separate thousands, if there are others before spaces.
    std::string spaced(sizes);
    for (std::size_t at = 0;
         (at = spaced.find(text::contains(sizes, ", ") ? ", " : ",", at)) != std::string::npos;)
      spaced[at] = ';';
    for (const auto part : text::split(spaced, ';')) {
      const auto size = read_whole_number(part, UINT32_MAX);
      if (!size) refuse(heading, "three sizes");
      parts.push_back(static_cast<std::uint32_t>(*size));
    }
    if (parts.size() != 3) refuse(heading, "three sizes");
    return Dim3{parts[0], parts[1], parts[2]};
  }

  [[noreturn]] void refuse(std::string_view heading, std::string_view wanted) const {
    io::refuse_line(launch_.line, "the " + std::string(heading) + " is " + text::quote(cell(heading)) +
                                      ", where " + std::string(wanted) + " should be");
  }

  std::map<std::string_view, double> figures;

 private:
  const NcuLaunch& launch_;
};

Device exported_device(const ExportedLaunch& launch) {
  const auto attribute = [&](const char* name) {
    return launch.count<int>("device__attribute_" + std::string(name));
  };
  Device device;
  device.index = launch.count<std::int16_t>("device", "launch__device_id");
  device.name = launch.device_name();
  device.compute_major = attribute("compute_capability_major");
  device.compute_minor = attribute("compute_capability_minor");
  if (!launch.cell("cc").empty() && device.compute_major == 0) {
    // A spreadsheet takes it for a number: 9.0 becomes 9, and 8.6 may become 8,6.
    const auto [point, comma] = read_both_ways(launch.cell("cc"), 1);
    const double tenths = std::min(point.value_or(1e9), comma.value_or(1e9));
    if (tenths < 10 || tenths >= 1000) launch.refuse("cc", "a compute capability such as 8.6");
    device.compute_major = static_cast<int>(tenths) / 10;
    device.compute_minor = static_cast<int>(tenths) % 10;
  }
  device.sm_count = std::max(attribute("multiprocessor_count"), launch.count<int>("launch__sm_count"));
  device.max_threads_per_sm = attribute("max_threads_per_multiprocessor");
  device.max_blocks_per_sm = attribute("max_blocks_per_multiprocessor");
  device.registers_per_sm = attribute("max_registers_per_multiprocessor");
  device.shared_memory_per_sm = attribute("max_shared_memory_per_multiprocessor");
  device.reserved_shared_memory_per_block = attribute("reserved_shared_memory_per_block");
  device.l2_bytes = launch.count<std::int64_t>("device__attribute_l2_cache_size");
  device.memory_bytes = launch.count<std::int64_t>("device__attribute_total_memory");
  return device;
}

std::vector<Diagnostic> export_diagnostics(const NcuExport& found) {
  constexpr const char* fix =
      "`ncu --import FILE --csv --page raw --print-units base` gives every metric in full.";
  std::vector<Diagnostic> diagnostics;
  if (found.scaled) {
    diagnostics.push_back({"rounded_values",
                           "Nsight Compute scaled and rounded some values in this export, "
                           "so that 1,024 bytes may read as 1,020",
                           fix});
  }
  if (!found.unknown_labels.empty()) {
    diagnostics.push_back({"unread_metrics",
                           "left out " + text::counted(found.unknown_labels.size(), "label") +
                               " whose metric is not certain, such as " +
                               text::quote(*found.unknown_labels.rbegin()),
                           fix});
  }
  return diagnostics;
}

class ExportConverter {
 public:
  Report::Data convert(const NcuExport& found) {
    const bool decimal_comma = found.decimal_mark.is_comma();
    report_.run.mode = Mode::kernels;
    report_.diagnostics = export_diagnostics(found);
    for (const auto& launch : found.launches) add(ExportedLaunch(launch, decimal_comma));
    for (const auto& [name, unit] : found.units) {
      if (!is_attribute(name)) report_.metrics[name] = {name, unit, ""};
    }
    if (report_.metrics.count(duration) != 0)
      report_.metrics["kernel_time"] = {"kernel_time", "ns", "The kernel's duration"};
    return std::move(report_);
  }

 private:
  static constexpr std::string_view duration = "gpu__time_duration.sum";
  static bool is_attribute(std::string_view metric) {
    return text::starts_with(metric, "device__attribute_");
  }

  std::shared_ptr<const Kernel> kernel_of(const ExportedLaunch& launch) {
    for (const auto* heading : {"mangled name", "demangled name", "kernel name", "function name"}) {
      if (launch.cell(heading).empty()) continue;
      auto& kernel = kernels_[std::string(launch.cell(heading))];
      if (!kernel) kernel = std::make_shared<Kernel>(symbols::name_demangled_kernel(launch.cell(heading)));
      return kernel;
    }
    launch.refuse("kernel name", "a name");
  }

  void describe_run(const ExportedLaunch& launch) {
    std::string_view program = launch.cell("process name");
    if (const auto process = launch.cell("process"); text::contains(process, "] ")) {
      program = process.substr(process.find("] ") + 2);  // "[1234] python"
    }
    report_.run.program = program;
    report_.run.host = launch.cell("host name");
  }

  void add(ExportedLaunch launch) {
    if (report_.records.empty()) describe_run(launch);
    const Device device = exported_device(launch);
    if (devices_.insert(device.index).second) builder_.add_device(device);

    Record::Data record;
    record.launch_id =
        launch.cell("id").empty() ? builder_.record_count() : launch.count<std::uint64_t>("id", "");
    record.device = static_cast<std::int16_t>(device.index);
    record.stream = launch.count<std::uint32_t>("stream", "launch__stream_id");
    record.passes = launch.count<std::uint16_t>("profiler__replayer_passes");

    model::Subject subject;
    subject.kernel = kernel_of(launch);
    const auto grid = launch.shape("grid size", "launch__grid_dim_");
    const auto block = launch.shape("block size", "launch__block_dim_");
    subject.grid = grid.value_or(Dim3{});
    subject.block = block.value_or(Dim3{});

    auto& figures = launch.figures;
    if (subject.grid.size() == 0 || figures.empty()) {
      // Its counters read zero or NaN, and none of them is a measurement.
      record.set_status(Status::unavailable, "Nsight Compute has no figures for this launch");
      figures.clear();
    } else {
      if (grid) figures.emplace("launch__grid_size", static_cast<double>(grid->size()));
      if (block) figures.emplace("launch__block_size", static_cast<double>(block->size()));
      if (const auto time = figures.find(duration); time != figures.end())
        figures.emplace("kernel_time", time->second);
      if (const auto runs = launch.count<std::uint32_t>("invocations", ""))
        figures.emplace("invocations", runs);
    }
    for (auto figure = figures.begin(); figure != figures.end();)
      figure = is_attribute(figure->first) ? figures.erase(figure) : std::next(figure);
    builder_.add_launch(std::move(record), std::move(subject), figures);
  }

  model::ReportBuilder builder_{"ncu"};
  Report::Data& report_ = builder_.report;
  std::set<int> devices_;
  std::map<std::string, std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace

Report::Data read_ncu_csv(std::string_view text) { return ExportConverter().convert(read_ncu_export(text)); }

}  // namespace kprof::importers

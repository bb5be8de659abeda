#include <ostream>

#include "report/json.hpp"

namespace kprof::report {
namespace {

// Lays a document out with one entry a line, and hands it on in large pieces.
class Document {
 public:
  explicit Document(const TextSink& out) : out_(out) {
    text_ = R"({"format":"kprof","version":)" + std::to_string(format_version);
  }

  template <class Entry>
  void member(std::string_view name, const Entry& entry) {
    text_ += ",\n";
    JsonText json(text_);
    write_entry(json.key(name), entry);
  }

  void open(std::string_view name, char bracket = '[') {
    text_ += ",\n";
    JsonText(text_).key(name).open(bracket);
    empty_ = true;
  }
  JsonText next_entry() {
    constexpr std::size_t piece = std::size_t{1} << 16;
    if (text_.size() >= piece) {
      out_(text_);
      text_.clear();
    }
    text_ += empty_ ? "\n" : ",\n";
    empty_ = false;
    return JsonText(text_);
  }
  template <class Entry>
  void add(const Entry& entry) {
    JsonText json = next_entry();
    write_entry(json, entry);
  }
  void close(char bracket = ']') { text_ += {'\n', bracket}; }

  void finish() { out_(text_ + "}\n"); }

 private:
  const TextSink& out_;
  std::string text_;
  bool empty_ = true;
};

KernelTable kernels_of(const Report::Data& report) {
  KernelTable table;
  for (const auto& record : report.records) {
    if (const auto& kernel = record.data().subject->kernel; kernel && record.kind() != Kind::range) {
      table.index_of(kernel);
    }
    for (const auto& counted : record.kernels()) {
      if (counted.kernel) table.index_of(counted.kernel);
    }
  }
  return table;
}

}  // namespace

void write_json(const TextSink& out, const Report::Data& head, const Kernels& kernels,
                const EntrySource& source) {
  Document document(out);
  document.member("producer", head.producer);
  document.member("run", head.run);
  document.open("diagnostics");
  for (const auto& diagnostic : head.diagnostics) document.add(diagnostic);
  document.close();
  document.open("devices");
  for (const auto& device : head.devices) document.add(device);
  document.close();
  document.open("metrics", '{');
  for (const auto& metric : head.metrics) document.add(metric.second);
  document.close('}');
  document.open("kernels");
  for (const auto& kernel : kernels) document.add(*kernel);
  document.close();
  for (const std::string_view list : {"records", "curves"}) {
    document.open(list);
    source(list, [&](std::string_view entry) { document.next_entry().literal(entry); });
    document.close();
  }
  document.finish();
}

void write_json(const TextSink& out, const Report::Data& report) {
  KernelTable table = kernels_of(report);
  write_json(out, report, table.kernels(), [&](std::string_view list, const TextSink& take_entry) {
    if (list == "curves") {
      for (const auto& curve : report.curves) write_curve(curve, 0, take_entry);
      return;
    }
    std::string entry;
    for (const auto& record : report.records) {
      entry.clear();
      JsonText json(entry);
      write_entry(json, record.data(), {record.id(), record.labels()}, table);
      take_entry(entry);
    }
  });
}

void write_json(std::ostream& out, const Report::Data& report) {
  write_json(
      [&](std::string_view text) { out.write(text.data(), static_cast<std::streamsize>(text.size())); },
      report);
}

}  // namespace kprof::report

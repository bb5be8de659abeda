#include <ostream>

#include "store/document.hpp"
#include "store/json.hpp"
#include "store/json_tables.hpp"

namespace kprof::store {
namespace {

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

FileLayout write_json(const io::TextSink& out, const Report::Data& head, const Kernels& kernels,
                      const EntrySource& source, Room room) {
  JsonDocument document(out);
  if (head.tool != "kprof") document.member("tool", head.tool);
  document.member("producer", head.producer);
  document.member("run", head.run);
  if (!head.processes.empty()) document.member("processes", head.processes);
  document.open(List::diagnostics);
  for (const auto& diagnostic : head.diagnostics) document.add(diagnostic);
  document.close(room.after_descriptions);
  document.open(List::devices);
  for (const auto& device : head.devices) document.add(device);
  document.close();
  document.open(List::metrics);
  for (const auto& metric : head.metrics) document.add(metric.second);
  document.close(room.after_descriptions);
  document.open(List::kernels);
  for (const auto& kernel : kernels) document.add(*kernel);
  document.close(room.after_descriptions);
  for (const List list : {List::records, List::curves, List::tables}) {
    document.open(list);
    source(list, [&](std::string_view entry) { document.next_entry().literal(entry); });
    document.close((list == List::records && room.after_records) ||
                   (list == List::curves && room.after_curves));
  }
  document.finish();
  return document.layout();
}

void write_json(const io::TextSink& out, const Report::Data& report) {
  KernelTable table = kernels_of(report);
  write_json(out, report, table.kernels(), [&](List list, const io::TextSink& take_entry) {
    if (list == List::curves) {
      for (const auto& curve : report.curves) write_curve(curve, 0, take_entry);
      return;
    }
    if (list == List::tables) {
      for (const auto& rows : report.tables) write_table_entries(rows, 0, take_entry);
      return;
    }
    std::string entry;
    for (const auto& record : report.records) {
      entry.clear();
      io::JsonText json(entry);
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

}  // namespace kprof::store

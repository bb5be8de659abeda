#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

kprof_producer view_producer(const kprof::Producer& producer) {
  return {sizeof(kprof_producer), producer.kprof.c_str(), producer.cupti, producer.driver};
}

kprof_run view_run(const kprof::Run& run, Arena& arena) {
  const auto labels = arena.array(run.labels, view_label);
  return {sizeof(kprof_run),     run.program.c_str(), run.started.c_str(), run.host.c_str(), to_c(run.mode),
          run.rank.value_or(-1), run.complete,        labels.data,         labels.count};
}

kprof_curve_sample view_sample(const kprof::Curve::Sample& sample, Arena& /*arena*/) {
  return {to_c(sample.span), sample.value};
}

kprof_curve view_curve(const kprof::Curve& curve, Arena& arena) {
  const auto samples = arena.array(curve.samples, view_sample);
  return {sizeof(kprof_curve),     curve.metric.c_str(), curve.device,
          curve.rank.value_or(-1), samples.data,         samples.count};
}

}  // namespace

kprof_result kprof_report_load(const char* path, kprof_report** report) {
  return KPROF_NEEDS(path, report).run([&] { *report = new kprof_report{kprof::Report::load(path)}; });
}

kprof_result kprof_report_parse(const char* text, size_t length, kprof_report** report) {
  return KPROF_NEEDS(text, report).run([&] {
    *report = new kprof_report{kprof::Report::parse({text, length})};
  });
}

kprof_result kprof_report_merge(const kprof_report* const* reports, size_t count, kprof_report** merged) {
  return KPROF_NEEDS(reports, merged).run([&] {
    std::vector<kprof::Report> parts;
    for (std::size_t i = 0; i < count; ++i) {
      if (reports[i] == nullptr) throw BadArgument("`reports[" + std::to_string(i) + "]` is null");
      parts.push_back(reports[i]->value);
    }
    *merged = new kprof_report{kprof::Report::merge(parts)};
  });
}

kprof_result kprof_report_select(const kprof_report* report, const kprof_kernel_filter* filter,
                                 kprof_report** selected) {
  return KPROF_NEEDS(report, filter, selected).run([&] {
    *selected = new kprof_report{report->value.select(filter->value)};
  });
}

kprof_result kprof_report_copy(const kprof_report* report, kprof_report** copy) {
  return KPROF_NEEDS(report, copy).run([&] { *copy = new kprof_report{report->value}; });
}

void kprof_report_destroy(kprof_report* report) { delete report; }

kprof_result kprof_report_save(const kprof_report* report, const char* path) {
  return KPROF_NEEDS(report, path).run([&] { report->value.save(path); });
}

kprof_result kprof_report_records(const kprof_report* report, const kprof_record* const** records,
                                  size_t* count) {
  return KPROF_NEEDS(report, records, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(report->value.records(), view_record); };
    report->loans.once("records", make).store(records, count);
  });
}

kprof_result kprof_report_find_all(const kprof_report* report, const char* path,
                                   const kprof_record* const** records, size_t* count) {
  return KPROF_NEEDS(report, path, records, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(report->value.find_all(path), view_record); };
    report->loans.once(std::string("all ") + path, make).store(records, count);
  });
}

kprof_result kprof_report_at(const kprof_report* report, const char* path, const kprof_record** record) {
  return KPROF_NEEDS(report, path, record).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(kprof_record{report->value.at(path)}); };
    *record = report->loans.once(std::string("at ") + path, make).data;
  });
}

kprof_result kprof_report_diagnostics(const kprof_report* report, const kprof_diagnostic* const** diagnostics,
                                      size_t* count) {
  return KPROF_NEEDS(report, diagnostics, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.pointers(arena.keep(report->value.diagnostics()), view_diagnostic);
    };
    report->loans.once("diagnostics", make).store(diagnostics, count);
  });
}

kprof_result kprof_report_producer(const kprof_report* report, const kprof_producer** producer) {
  return KPROF_NEEDS(report, producer).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.one(view_producer(arena.keep(report->value.producer())));
    };
    *producer = report->loans.once("producer", make).data;
  });
}

kprof_result kprof_report_run(const kprof_report* report, const kprof_run** run) {
  return KPROF_NEEDS(report, run).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.one(view_run(arena.keep(report->value.run()), arena));
    };
    *run = report->loans.once("run", make).data;
  });
}

kprof_result kprof_report_devices(const kprof_report* report, const kprof_device* const** devices,
                                  size_t* count) {
  return KPROF_NEEDS(report, devices, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.pointers(arena.keep(report->value.devices()), view_device);
    };
    report->loans.once("devices", make).store(devices, count);
  });
}

kprof_result kprof_report_metrics(const kprof_report* report, const kprof_metric_info* const** metrics,
                                  size_t* count) {
  return KPROF_NEEDS(report, metrics, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.pointers(arena.keep(report->value.metrics()), view_metric_info);
    };
    report->loans.once("metrics", make).store(metrics, count);
  });
}

kprof_result kprof_report_curves(const kprof_report* report, const kprof_curve* const** curves,
                                 size_t* count) {
  return KPROF_NEEDS(report, curves, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(report->value.curves(), view_curve); };
    report->loans.once("curves", make).store(curves, count);
  });
}

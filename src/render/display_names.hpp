#pragma once

#include <string>
#include <unordered_map>

#include "kprof/report.hpp"

namespace kprof::render {

/// Short, printable names for a report's kernels. As a kernel filter, each picks its own kernel and no other
/// kernel of the report.
class DisplayNames {
 public:
  explicit DisplayNames(const std::vector<Record>& records);
  explicit DisplayNames(const Report& report) : DisplayNames(report.records()) {}

  /// The short name, and where others have it too, what tells it from them: `gemm<64>`, `apply[AddOp]`,
  /// `apply#3fa2`.
  [[nodiscard]] std::string of(const Kernel& kernel) const;
  /// A launch's kernel, or any other record's name, with its labels: `sweep{n=4096}`.
  [[nodiscard]] std::string of(const Record& record) const;

 private:
  std::unordered_map<const Kernel*, std::string> names_;
};

/// `n=4096,tile=32`
std::string labels_text(const Labels& labels);

}  // namespace kprof::render

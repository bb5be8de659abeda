#pragma once

#include <string>
#include <unordered_map>

#include "model/model.hpp"
#include "render/display_names.hpp"

namespace kprof::render {

/// The names under which a summary adds records up. Ranges whose names differ only in a trailing number share
/// one, in which a `*` stands for the number: `step 1/attn` and `step 2/attn` are both `step */attn`. A name
/// with no such sibling keeps its number, and so does every kernel.
class FoldedNames {
 public:
  FoldedNames(const Report& report, const DisplayNames& names);

  /// For a record of that report.
  [[nodiscard]] const std::string& of(const Record& record) const;
  /// Whether any name has a `*` for a number.
  [[nodiscard]] bool has_folds() const { return has_folds_; }

 private:
  std::unordered_map<const model::Subject*, std::string> names_;
  bool has_folds_ = false;
};

}  // namespace kprof::render

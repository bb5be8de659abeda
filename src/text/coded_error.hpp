#pragma once

#include <string>

#include "kprof/error.hpp"

namespace kprof::text {

/// An Error whose code is not `bad_options`. Error's own layout is frozen, so the code is kept here.
class CodedError : public Error {
 public:
  /// `code` is a string literal that docs/diagnostics.md lists.
  CodedError(const char* code, const std::string& message) : Error(message), code_(code) {}

  [[nodiscard]] const char* own_code() const { return code_; }

 private:
  const char* code_;
};

}  // namespace kprof::text

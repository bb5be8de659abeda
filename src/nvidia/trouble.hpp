#pragma once

#include <exception>
#include <string>

#include "base/text/coded_error.hpp"

namespace kprof::nvidia {

/// The environment or one of NVIDIA's libraries said no.
/// Unlike a plain Error, it is not the caller's mistake.
class Trouble : public text::CodedError {
 public:
  explicit Trouble(Diagnostic diagnostic, int result = 0);

  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
  /// What the failed call returned, if it was a call that failed.
  [[nodiscard]] int result() const { return result_; }

 private:
  Diagnostic diagnostic_;
  int result_;
};

enum class Api { driver, cupti, nvperf };

/// Names the call, the cause and the fix.
Trouble call_failed(Api api, const char* call, int result);

/// The diagnostic for any exception.
Diagnostic diagnose(const std::exception& error);

}  // namespace kprof::nvidia

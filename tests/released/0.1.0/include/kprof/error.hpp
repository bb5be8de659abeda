#pragma once

#include <stdexcept>
#include <string>

#include "kprof/export.h"

namespace kprof {

/// Everything that kprof throws. The message says what failed, why, and what to do.
class KPROF_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Trouble that did not stop the program. Printed once on stderr and kept in the report.
struct Diagnostic {
  std::string code;  ///< Stable, such as `permission_denied`; docs/diagnostics.md lists them.
  std::string message;
  std::string fix;
};

}  // namespace kprof

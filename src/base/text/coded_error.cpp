#include "base/text/coded_error.hpp"

namespace kprof {

// Programs have Error's virtual table built in, so this cannot be a virtual function.
std::string_view Error::code() const noexcept {
  if (const auto* coded = dynamic_cast<const text::CodedError*>(this)) return coded->own_code();
  return "bad_options";
}

}  // namespace kprof

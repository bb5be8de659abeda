#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kprof/c/base.h"

// The border that every C function crosses: arguments are checked on the way in, and exceptions become
// results on the way out.
namespace kprof::capi {

/// A mistake that the C++ API's types would have ruled out.
struct BadArgument : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Carries a callback's refusal out through the C++ API.
struct Aborted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Takes what a callback returned. `role` names it in the message.
inline void abort_unless_zero(int answer, const char* role) {
  if (answer != 0) throw Aborted(std::string("the ") + role + " callback returned " + std::to_string(answer));
}

/// Copies an argument that is an array of strings. `name` names it in the message.
inline std::vector<std::string> texts_of(const char* const* texts, std::size_t count, const char* name) {
  std::vector<std::string> all;
  for (std::size_t i = 0; i < count; ++i) {
    if (texts == nullptr || texts[i] == nullptr)
      throw BadArgument("`" + std::string(name) + "[" + std::to_string(i) + "]` is null");
    all.emplace_back(texts[i]);
  }
  return all;
}

class Call {
 public:
  explicit Call(const char* function) : function_(function), names_("") {}
  /// `names` lists the pointers, separated by commas. Those that will receive a pointer are set to null.
  template <class... Pointers>
  Call(const char* function, const char* names, Pointers... pointers) : function_(function), names_(names) {
    int position = 0;
    (inspect(pointers, position++), ...);
  }

  /// Runs `body` unless an argument was null. A body may return false for KPROF_ABSENT.
  template <class Body>
  kprof_result run(const Body& body) const {
    return guard(&body, [](const void* erased) {
      const Body& typed = *static_cast<const Body*>(erased);
      if constexpr (std::is_void_v<decltype(typed())>) {
        typed();
        return true;
      } else {
        return typed();
      }
    });
  }

 private:
  template <class Target>
  void inspect(Target* pointer, int position) {
    if (pointer == nullptr) {
      if (first_null_ < 0) first_null_ = position;
    } else if constexpr (std::is_pointer_v<Target> && !std::is_const_v<Target>) {
      *pointer = nullptr;
    }
  }

  kprof_result guard(const void* body, bool (*invoke)(const void*)) const;

  const char* function_;
  const char* names_;
  int first_null_ = -1;
};

/// Starts a C function, given the pointers that must not be null: `return KPROF_NEEDS(set, names).run(...)`.
#define KPROF_NEEDS(...) ::kprof::capi::Call(__func__, #__VA_ARGS__, __VA_ARGS__)

/// The enumerator with this number, for an enumeration that counts from 0 to `last`.
template <class Enum>
Enum enumerator(std::int32_t number, Enum last, const char* type) {
  if (number >= 0 && number <= static_cast<std::int32_t>(last)) return static_cast<Enum>(number);
  throw BadArgument(std::to_string(number) + " is not a " + type);
}

/// The caller's struct, once its `size` shows that it has every field. None has grown yet; one that does must
/// go on accepting its first size.
template <class Struct>
const Struct& whole(const Struct* given, const char* name) {
  if (given->size >= sizeof(Struct)) return *given;
  throw BadArgument(std::string("`") + name + "->size` is " + std::to_string(given->size) +
                    "; set it to the struct's sizeof");
}

/// The static text that `find` gives, or null and an error where it throws.
template <class Find>
const char* text_or_null(const char* function, Find find) {
  const char* text = nullptr;
  Call(function).run([&] { text = find(); });
  return text;
}

inline std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace kprof::capi

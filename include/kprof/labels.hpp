#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kprof/export.h"

namespace kprof {

/// A key and a value that tell one configuration from another: `{"n", 4096}`. Numbers become text, and a
/// `bool` becomes `1` or `0`. `compare` pairs those with Python's `True` and `False`; `==` compares the
/// texts.
struct KPROF_API Label {
  Label(std::string_view name, std::string_view text) : key(name), value(text) {}
  Label(std::string_view name, double number);
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Label(std::string_view name, Integer number) : key(name), value(std::to_string(number)) {}

  friend bool operator==(const Label& a, const Label& b) { return a.key == b.key && a.value == b.value; }
  friend bool operator!=(const Label& a, const Label& b) { return !(a == b); }

  std::string key;
  std::string value;
};

/// A record holds its labels sorted by key. Of two with one key, the later wins.
using Labels = std::vector<Label>;

}  // namespace kprof

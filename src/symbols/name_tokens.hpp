#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kprof::symbols {

/// Cuts a C++ name into words, numbers and signs, and spells each as the toolkit's demangler does, with these
/// exceptions. A number is decimal and has no suffix, and `true` and `false` are numbers. A lambda is
/// `lambda ( PARAMETERS ) :: INSTANCE`. Whatever only one spelling has, such as `struct`, is left out.
std::vector<std::string> name_tokens(std::string_view name);

/// Whether the token is `unsigned`, `long` or another word of which fundamental types have several.
bool is_type_keyword(std::string_view token);
/// One spelling for such words: `unsigned long` for `long unsigned int`, and `unsigned` for `unsigned int`.
std::string fundamental_type(const std::vector<std::string_view>& keywords);
/// The type behind a common alias: `unsigned long` for `size_t`. Empty for any other word.
std::string_view aliased_type(std::string_view word);

}  // namespace kprof::symbols

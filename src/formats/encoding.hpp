#pragma once

#include <string>
#include <string_view>

namespace kprof::formats {

/// From the first bytes. PowerShell's `>` and a spreadsheet's "Unicode text" write UTF-16.
bool is_utf16(std::string_view start);
/// Without the byte order mark. What is not a character becomes U+FFFD.
std::string utf16_to_utf8(std::string_view bytes);

}  // namespace kprof::formats

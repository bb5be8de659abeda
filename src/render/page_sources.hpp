#pragma once

#include <string_view>

// The files of page/, which cmake/embed.cmake compiles in.
namespace kprof::render {

extern const std::string_view page_html;
extern const std::string_view page_css;
extern const std::string_view page_js;
extern const std::string_view diff_css;

}  // namespace kprof::render

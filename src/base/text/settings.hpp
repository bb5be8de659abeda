#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading an option's value from text. Each reader throws Error, naming the option and what it takes.
namespace kprof::text {

bool read_flag(std::string_view option, std::string_view value);
std::uint64_t read_count(std::string_view option, std::string_view value, std::uint64_t most = UINT64_MAX);
double read_number(std::string_view option, std::string_view value);
/// `50us`, `50µs`, `1.5ms`, `0`, in nanoseconds.
std::int64_t read_duration(std::string_view option, std::string_view value);
/// The position of `value` among `choices`.
std::size_t read_choice(std::string_view option, std::string_view value,
                        const std::vector<std::string>& choices);

/// Replaces a leading `~/` with the home folder, as a shell does where the path is not quoted.
std::string expand_home(std::string_view path);

/// An environment variable, unless it is unset or empty.
std::optional<std::string> variable(const char* name);

/// Copy on write, for the data that options and records share between their copies. Replaces `shared` with a
/// copy of its own, or with a new Data if it is null, and returns that for changing.
template <class Data>
Data& edit(std::shared_ptr<const Data>& shared) {
  auto copy = shared ? std::make_shared<Data>(*shared) : std::make_shared<Data>();
  shared = copy;
  return *copy;
}

}  // namespace kprof::text

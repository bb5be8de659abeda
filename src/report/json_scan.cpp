#include "report/json_scan.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "kprof/error.hpp"
#include "report/limits.hpp"
#include "text/strings.hpp"

namespace kprof::report {
namespace {

// As much of an iterator as the parser uses. It only ever compares one with the end.
struct InputIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  char operator*() const { return input->peek(); }
  InputIterator& operator++() {
    input->skip();
    return *this;
  }
  bool operator!=(const InputIterator& /*end*/) const { return !input->at_end(); }
  bool operator==(const InputIterator& end) const { return !(*this != end); }

  Input* input;
};

// The parser's message without its own idea of the position, and without the text that it quotes at any
// length.
std::string syntax_cause(std::string_view message) {
  if (text::contains(message, "unexpected end of input") ||
      text::contains(message, "missing closing quote")) {
    return "the JSON stops short, so the file was cut off";
  }
  if (text::contains(message, "invalid literal")) {
    return "not valid JSON: a word or sign stands outside quotes; NaN and Infinity must be null";
  }
  if (text::contains(message, "number overflow")) return "a number is too large";
  if (const auto dash = message.find(" - "); dash != std::string_view::npos) message.remove_prefix(dash + 3);
  return "not valid JSON: " + std::string(message.substr(0, message.find("; last read")));
}

// Receives the parser's events, and fills a tape with one entry after another.
class EntryCollector {
 public:
  using Type = JsonTape::Type;

  EntryCollector(Input& input, const MemberSink& take) : input_(input), take_(take) { start_entry(); }

  bool null() { return scalar(Type::null, 0); }
  bool boolean(bool value) { return scalar(Type::boolean, value ? 1 : 0); }
  bool number_unsigned(std::uint64_t value) { return scalar(Type::natural, value); }
  bool number_integer(std::int64_t value) {
    return scalar(value < 0 ? Type::negative : Type::natural, static_cast<std::uint64_t>(value));
  }
  bool number_float(double value, const std::string& /*text*/) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return scalar(Type::real, bits);
  }
  bool string(const std::string& text) {
    add(Type::string).text = store(text);
    return finish_value();
  }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool key(const std::string& name) {
    if (open_.empty()) tape_.characters.clear();
    key_ = store(name);
    if (open_.empty()) top_key_ = key_;
    return true;
  }
  bool start_object(std::size_t /*size*/) {
    if (started_) return open(Type::object);
    started_ = true;
    return true;
  }
  bool end_object() { return open_.empty() || close(); }
  bool start_array(std::size_t /*size*/) {
    if (!started_ || !open_.empty() || position_) return open(Type::array);
    position_ = 0;
    return true;
  }
  bool end_array() {
    if (!open_.empty()) return close();
    position_.reset();
    return true;
  }

  static bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const std::exception& error) {
    throw Error(syntax_cause(error.what()));
  }

 private:
  JsonTape::Slice store(const std::string& text) {
    const JsonTape::Slice slice{static_cast<std::uint32_t>(tape_.characters.size()),
                                static_cast<std::uint32_t>(text.size())};
    tape_.characters += text;
    return slice;
  }

  JsonTape::Node& add(Type type) {
    if (!started_) throw Error("an object, in braces, was expected");
    if (tape_.nodes.size() == limits::entry_values) {
      throw Error("one entry holds more than the limit of " + std::to_string(limits::entry_values) +
                  " values");
    }
    JsonTape::Node& node = tape_.nodes.emplace_back();
    node.type = type;
    if (open_.empty()) {
      node.key = top_key_;
    } else {
      const JsonTape::Node& parent = tape_.nodes[open_.back()];
      node.element = parent.type == Type::array;
      node.key = node.element ? parent.key : key_;
    }
    return node;
  }

  bool scalar(Type type, std::uint64_t bits) {
    add(type).bits = bits;
    return finish_value();
  }

  bool open(Type type) {
    if (open_.size() + (position_ ? 2 : 1) >= limits::nesting) {
      throw Error("the JSON nests deeper than the limit of " + std::to_string(limits::nesting) + " levels");
    }
    add(type);
    open_.push_back(static_cast<std::uint32_t>(tape_.nodes.size() - 1));
    return true;
  }

  bool close() {
    tape_.nodes[open_.back()].extent = static_cast<std::uint32_t>(tape_.nodes.size()) - open_.back();
    open_.pop_back();
    return finish_value();
  }

  bool finish_value() {
    if (!open_.empty()) return true;
    take_(JsonValue(tape_, tape_.nodes.data()), position_);
    if (position_) ++*position_;
    start_entry();
    return true;
  }

  void start_entry() {
    tape_.nodes.clear();
    tape_.characters.resize(top_key_.size);
    input_.allow(limits::entry_bytes, "one entry");
  }

  Input& input_;
  const MemberSink& take_;
  JsonTape tape_;
  std::vector<std::uint32_t> open_;  // the nodes of the containers around the next value
  JsonTape::Slice top_key_;          // always at the start of the tape's characters
  JsonTape::Slice key_;
  std::optional<std::uint64_t> position_;  // inside a top-level list
  bool started_ = false;
};

}  // namespace

void scan_object(Input& input, const MemberSink& take) {
  EntryCollector collector(input, take);
  nlohmann::json::sax_parse(InputIterator{&input}, InputIterator{&input}, &collector,
                            nlohmann::json::input_format_t::json, /*strict=*/false);
}

}  // namespace kprof::report

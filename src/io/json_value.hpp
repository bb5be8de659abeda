#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace kprof::io {

/// One small JSON value, flattened in document order. It is filled again for each entry of a file, so reading
/// allocates only for what is kept.
struct JsonTape {
  enum class Type : std::uint8_t { null, boolean, natural, negative, real, string, array, object };
  struct Slice {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  struct Node {
    std::uint64_t bits = 0;    ///< Of a boolean or a number.
    Slice key;                 ///< An element has its array's.
    Slice text;                ///< Of a string.
    std::uint32_t extent = 1;  ///< Counts this node and all inside it.
    Type type = Type::null;
    bool element = false;
  };

  [[nodiscard]] std::string_view view(Slice slice) const {
    return {characters.data() + slice.start, slice.size};
  }

  std::vector<Node> nodes;
  std::string characters;
};

/// A view of a value on a tape. Null and a missing member are both absent, and read as the default. A value
/// of the wrong type throws Error, naming its key.
class JsonValue {
 public:
  using Type = JsonTape::Type;

  struct Range {
    struct Iterator {
      JsonValue operator*() const { return {*tape, node}; }
      void operator++() { node += node->extent; }
      bool operator!=(const Iterator& other) const { return node != other.node; }

      const JsonTape* tape;
      const JsonTape::Node* node;
    };
    [[nodiscard]] Iterator begin() const { return first; }
    [[nodiscard]] Iterator end() const { return last; }

    Iterator first;
    Iterator last;
  };

  JsonValue(const JsonTape& tape, const JsonTape::Node* node) : tape_(&tape), node_(node) {}

  [[nodiscard]] Type type() const { return node_ == nullptr ? Type::null : node_->type; }
  explicit operator bool() const { return type() != Type::null; }
  [[nodiscard]] std::string_view key() const { return node_ == nullptr ? "" : tape_->view(node_->key); }

  [[nodiscard]] Range elements() const { return children(Type::array, "a list"); }
  [[nodiscard]] Range members() const { return children(Type::object, "an object"); }
  JsonValue operator[](std::string_view name) const;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::string string() const { return std::string(text()); }
  [[nodiscard]] bool boolean(bool absent) const;
  /// NaN if it is absent.
  [[nodiscard]] double number() const;
  /// A whole number from zero to the most that `Integer` holds.
  template <class Integer>
  [[nodiscard]] Integer count(Integer absent = 0) const {
    return *this ? static_cast<Integer>(natural(std::numeric_limits<Integer>::max())) : absent;
  }
  /// Whole nanoseconds, of either sign, and small enough for differences not to overflow.
  [[nodiscard]] std::int64_t time() const;

  /// Appends bytes that are the same for two values only if they have the same key and content.
  void fingerprint(std::string& out) const;
  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  [[nodiscard]] Range children(Type container, std::string_view wanted) const;
  [[nodiscard]] std::uint64_t natural(std::uint64_t most) const;

  const JsonTape* tape_;
  const JsonTape::Node* node_;
};

}  // namespace kprof::io

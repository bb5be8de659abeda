#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// Who keeps what a C pointer points to.
namespace kprof::capi {

template <class Item>
struct Items {
  const Item* data;
  std::size_t count;

  void store(const Item** data_out, std::size_t* count_out) const {
    *data_out = data;
    *count_out = count;
  }
};

/// Keeps objects at fixed addresses for as long as it lives. A `view` is a function from a C++ value, and the
/// arena, to its C twin, which may point into the value.
class Arena {
 public:
  template <class Value>
  const Value& keep(Value value) {
    auto kept = std::make_shared<const Value>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  template <class Value>
  Items<Value> one(Value value) {
    return {&keep(std::move(value)), 1};
  }

  /// The views of `values`, side by side.
  template <class Value, class View>
  auto array(const std::vector<Value>& values, View view) {
    using Item = decltype(view(values.front(), *this));
    std::vector<Item> items;
    items.reserve(values.size());
    for (const Value& value : values) items.push_back(view(value, *this));
    return Items<Item>{keep(std::move(items)).data(), values.size()};
  }

  /// Pointers to the views of `values`, for structs that may grow.
  template <class Value, class View>
  auto pointers(const std::vector<Value>& values, View view) {
    const auto items = array(values, view);
    std::vector<decltype(items.data)> addresses(items.count);
    for (std::size_t i = 0; i < items.count; ++i) addresses[i] = items.data + i;
    return Items<decltype(items.data)>{keep(std::move(addresses)).data(), items.count};
  }

 private:
  std::vector<std::shared_ptr<const void>> kept_;
};

/// What an immutable handle has lent. Each answer is made once, so asking in a loop does not grow it.
class Loans {
 public:
  /// `make` takes an Arena and gives Items, always of one type for one key.
  template <class Make>
  auto once(const std::string& key, Make make) const {
    using Answer = decltype(make(std::declval<Arena&>()));
    const Erased answer = find_or_make(key, [&](Arena& arena) {
      const Answer made = make(arena);
      return Erased{made.data, made.count};
    });
    return Answer{static_cast<decltype(Answer::data)>(answer.first), answer.second};
  }

 private:
  using Erased = std::pair<const void*, std::size_t>;
  struct Lent {
    Arena arena;
    std::map<std::string, Erased> answers;
  };

  Erased find_or_make(const std::string& key, const std::function<Erased(Arena&)>& make) const;

  // Made on demand: a timeline has a million records, and most are only asked for numbers.
  mutable std::unique_ptr<Lent> lent_;
};

/// A copy of `bytes` that owns `arena`, until kprof_free.
void* give_bytes(const void* bytes, std::size_t size, Arena arena);

/// Hands what `make` makes in an Arena to the caller, who passes it to kprof_free. Gives the count.
template <class Item, class Make>
std::size_t give(Item** out, Make make) {
  static_assert(std::is_trivially_copyable_v<Item>);
  Arena arena;
  const Items<Item> items = make(arena);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the items of a list are pointers
  *out = static_cast<Item*>(give_bytes(items.data, items.count * sizeof(Item), std::move(arena)));
  return items.count;
}

inline char* give_text(const std::string& text) {
  return static_cast<char*>(give_bytes(text.c_str(), text.size() + 1, {}));
}

}  // namespace kprof::capi

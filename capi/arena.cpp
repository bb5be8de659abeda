#include "arena.hpp"

#include <cstring>
#include <mutex>
#include <new>

#include "kprof/c/base.h"

namespace kprof::capi {
namespace {

// Lies just before what the caller sees.
struct alignas(std::max_align_t) GiftHeader {
  Arena arena;
};

}  // namespace

Loans::Erased Loans::find_or_make(const std::string& key, const std::function<Erased(Arena&)>& make) const {
  // One for all handles, because a mutex would more than double the size of a record's.
  static auto* const mutex = new std::mutex;
  const std::lock_guard lock(*mutex);
  if (!lent_) lent_ = std::make_unique<Lent>();
  const auto known = lent_->answers.find(key);
  if (known != lent_->answers.end()) return known->second;
  return lent_->answers.emplace(key, make(lent_->arena)).first->second;
}

void* give_bytes(const void* bytes, std::size_t size, Arena arena) {
  auto* header = new (::operator new(sizeof(GiftHeader) + size)) GiftHeader{std::move(arena)};
  void* gift = header + 1;
  if (size != 0) std::memcpy(gift, bytes, size);
  return gift;
}

}  // namespace kprof::capi

void kprof_free(void* memory) {
  if (memory == nullptr) return;
  auto* header = static_cast<kprof::capi::GiftHeader*>(memory) - 1;
  header->~GiftHeader();
  ::operator delete(header);
}

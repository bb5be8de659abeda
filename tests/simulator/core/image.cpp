#include "core/image.hpp"

#include <cmath>
#include <cstring>
#include <map>
#include <unordered_map>

#include "core/call.hpp"

namespace sim {
namespace {

constexpr std::array<char, 8> kImageMagic = {'K', 'P', 'R', 'O', 'F', 'S', 'I', 'M'};

using MetricPositions = std::unordered_map<std::string_view, size_t>;

const MetricPositions& positions_in(const Image& image) {
  auto [entry, is_new] = immortal<std::map<uint64_t, MetricPositions>>().try_emplace(image.layout);
  if (is_new) {
    size_t position = 0;
    for (const std::string& metric : image.metrics()) entry->second.emplace(intern(metric), position++);
  }
  return entry->second;
}

}  // namespace

std::string Row::joined_name(const char* delimiter) const {
  std::string joined;
  for (const char c : std::string_view(name.data())) {
    if (c == kNameSeparator) {
      joined += delimiter != nullptr ? delimiter : "/";
    } else {
      joined += c;
    }
  }
  return joined;
}

bool Image::is_at(const uint8_t* bytes) {
  return bytes != nullptr && std::memcmp(bytes, kImageMagic.data(), kImageMagic.size()) == 0;
}

Image& Image::at(const uint8_t* bytes, size_t size) {
  if (size < sizeof(Image) || !is_at(bytes)) {
    violation("the counter image was never initialised, or has been freed or overwritten");
  }
  if (reinterpret_cast<uintptr_t>(bytes) % alignof(Image) != 0)
    violation("the counter image is not aligned to 8");
  auto& image = *reinterpret_cast<Image*>(const_cast<uint8_t*>(bytes));
  if (size < image.size_with(image.capacity)) violation("the size given is less than the counter image's");
  return image;
}

std::vector<uint8_t> Image::prefix(std::string_view chip, const std::vector<std::string>& metrics,
                                   size_t row_bytes) {
  std::string names;
  for (const std::string& metric : metrics) names.append(metric).push_back('\0');
  names.resize((names.size() + 7) / 8 * 8);
  Image image{kImageMagic,
              {},
              std::hash<std::string>()(names),
              metrics.size(),
              names.size(),
              0,
              0,
              std::max(row_bytes / 8 * 8, sizeof(Row) + metrics.size() * sizeof(Fraction))};
  chip.copy(image.chip.data(), image.chip.size() - 1);
  std::vector<uint8_t> bytes(image.size_with(0));
  std::memcpy(bytes.data(), &image, sizeof image);
  std::memcpy(bytes.data() + sizeof image, names.data(), names.size());
  return bytes;
}

void Image::initialise_copy(uint8_t* bytes, size_t rows) const {
  std::memmove(bytes, this, size_with(0));
  Image& copy = at(bytes);
  copy.capacity = rows;
  copy.row_count = 0;
  std::memset(bytes + size_with(0), 0, rows * row_bytes);  // NVIDIA clears every row, used or not
}

size_t Image::size_with(size_t rows) const { return sizeof(Image) + name_bytes + rows * row_bytes; }

std::vector<std::string> Image::metrics() const {
  std::vector<std::string> names;
  for (const auto* next = reinterpret_cast<const char*>(this + 1); names.size() < metric_count;) {
    next += names.emplace_back(next).size() + 1;
  }
  return names;
}

Row& Image::row(size_t index) {
  return *reinterpret_cast<Row*>(reinterpret_cast<char*>(this) + size_with(index));
}

Row* Image::find_row(std::string_view name) {
  const std::string wanted(name);
  auto* next = reinterpret_cast<char*>(&row(0));
  for (size_t i = 0; i < row_count; ++i, next += row_bytes) {
    if (std::strcmp(next, wanted.c_str()) == 0)
      return reinterpret_cast<Row*>(next);  // a row starts with its name
  }
  return nullptr;
}

Row* Image::add_row(std::string_view name) {
  if (row_count == capacity) return nullptr;
  Row& added = row(row_count++);
  name.copy(added.name.data(), added.name.size() - 1);
  return &added;
}

void Image::evaluate(size_t row_index, const char* const* names, size_t count, double* values) {
  const MetricPositions& positions = positions_in(*this);
  Row& source = row(row_index);
  for (size_t i = 0; i < count; ++i) {
    const auto found = positions.find(names[i]);
    values[i] =
        source.complete != 0 && found != positions.end() ? source.values()[found->second].value() : NAN;
  }
}

}  // namespace sim

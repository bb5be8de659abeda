#include "analyze/source/source_tables.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "analyze/source/hot_spots.hpp"
#include "analyze/source/user_code.hpp"
#include "base/text/strings.hpp"
#include "symbols/cubin/disassembler.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof::analyze {
namespace {

using symbols::Cubin;
using symbols::Frame;

constexpr std::size_t most_frames_named = 12;

std::string hex_digits(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex.append({digits[byte >> 4U], digits[byte & 15U]});
  return hex;
}

// `sm_30_intrinsics.hpp:397 < reduce.cuh:12 < softmax.cu:88`
std::string inlining_text(const Frame* innermost) {
  if (innermost == nullptr || innermost->caller == nullptr) return "";
  std::vector<std::string> places;
  for (const Frame* frame = innermost; frame != nullptr; frame = frame->caller) {
    if (places.size() + 1 < most_frames_named || frame->caller == nullptr) {
      places.push_back(file_name(frame->file->path) + ":" + std::to_string(frame->line));
    } else if (places.back() != "...") {
      places.emplace_back("...");
    }
  }
  return text::join(places, " < ");
}

// Gives the instructions of one function their lines.
class LineFinder {
 public:
  LineFinder(const Cubin& cubin, const Cubin::Function& function, Listing& listing)
      : cubin_(cubin), function_(function), listing_(listing) {}

  void locate(std::uint64_t offset, Listing::Instruction& instruction) {
    const Frame* innermost = cubin_.frame_at(function_, offset);
    if (const Cubin::Function* routine = cubin_.routine_at(function_, offset)) {
      // Its symbol reads `$__internal_0_$__cuda_sm20_div_s64`.
      const std::string_view own_name = routine->symbol.substr(routine->symbol.rfind('$') + 1);
      instruction.routine = symbols::name_kernel(own_name).function;
      innermost = only_caller(*routine);
    }
    const Frame* shown = user_code_.line_to_show(innermost);
    if (shown == nullptr) return;
    instruction.file = list_file(*shown->file);
    instruction.line = shown->line;
    instruction.inlined = inlining_text(innermost);
  }

 private:
  // A routine's samples belong to the line that calls it. If several lines do, nothing tells them apart.
  const Frame* only_caller(const Cubin::Function& routine) {
    const auto [at, is_new] = callers_.try_emplace(&routine);
    if (!is_new) return at->second;
    const Frame* caller = nullptr;
    for (const std::uint64_t call : cubin_.calls_to(routine, function_)) {
      const Frame* frame = cubin_.frame_at(function_, call);
      if (cubin_.routine_at(function_, call) != nullptr || (caller != nullptr && !show_alike(caller, frame)))
        return nullptr;
      caller = frame;
    }
    return at->second = caller;
  }

  bool show_alike(const Frame* one, const Frame* other) {
    const Frame* a = user_code_.line_to_show(one);
    const Frame* b = user_code_.line_to_show(other);
    return a != nullptr && b != nullptr && a->line == b->line && a->file->path == b->file->path;
  }

  const std::string& list_file(const symbols::SourceFile& source) {
    const auto [at, is_new] = paths_.try_emplace(&source);
    if (!is_new) return at->second;
    at->second = std::filesystem::path(source.path).lexically_normal().string();
    Listing::File& file = listing_.files[at->second];
    file.modified = static_cast<std::int64_t>(source.modified);
    file.size = static_cast<std::int64_t>(source.size);
    // Triton and NVRTC record neither. They compile as the program runs, so the file is still as they saw it.
    struct stat status {};
    if (source.modified == 0 && stat(at->second.c_str(), &status) == 0) {
      file.modified = status.st_mtime;
      file.size = status.st_size;
    }
    return at->second;
  }

  const Cubin& cubin_;
  const Cubin::Function& function_;
  Listing& listing_;
  UserCode user_code_;
  std::map<const Cubin::Function*, const Frame*> callers_;
  std::map<const symbols::SourceFile*, std::string> paths_;
};

void copy_code(const Cubin& cubin, const Cubin::Function& compiled, Listing::Function& function) {
  function.architecture = cubin.architecture();
  function.code_hash = symbols::offset_text(text::stable_hash(compiled.code));
  for (auto& [offset, instruction] : function.instructions) {
    const auto start = static_cast<std::uint64_t>(offset);
    if (start % symbols::instruction_bytes == 0 && start < compiled.code.size())
      instruction.encoding = hex_digits(compiled.code.substr(start, symbols::instruction_bytes));
  }
}

Diagnostic unreadable_cubin(const std::string& kernel, const std::string& why) {
  return Diagnostic{"unreadable_cubin", "the figures of " + kernel + " have offsets but no lines: " + why,
                    "Please report it, with the version of the compiler that built the kernel."};
}

std::optional<Diagnostic> find_lines(const Cubin& cubin, Listing::Function& function, Listing& listing) {
  const std::string kernel = text::quote(symbols::name_kernel(function.symbol).function);
  const Cubin::Function* compiled = cubin.find(function.symbol);
  if (compiled == nullptr) return unreadable_cubin(kernel, "its cubin has no function with that symbol");
  copy_code(cubin, *compiled, function);
  try {
    LineFinder finder(cubin, *compiled, listing);
    for (auto& [offset, instruction] : function.instructions) finder.locate(offset, instruction);
    // Separate compilation links the compiler's own routines as functions, and they never have lines.
    if (cubin.frame_at(*compiled, 0) != nullptr || text::starts_with(function.symbol, "__cuda_"))
      return std::nullopt;
  } catch (const Error& error) {
    return unreadable_cubin(kernel, error.what());
  }
  return Diagnostic{
      "no_line_info",
      kernel + " was compiled without line information, so its figures have offsets but no lines",
      "Add -lineinfo to the flags of nvcc or NVRTC; it does not change the code. For Triton, "
      "unset TRITON_DISABLE_LINE_INFO."};
}

}  // namespace

SourceTables source_tables(const SourceProfile& profile, const symbols::Cubin* cubin) {
  Listing listing;
  for (const auto& [place, figures] : profile) {
    if (listing.functions.empty() || listing.functions.back().symbol != place.first)
      listing.functions.push_back({place.first, 0, "", {}});
    listing.functions.back().instructions[static_cast<std::int64_t>(place.second)].figures.add(figures);
  }
  SourceTables made;
  for (Listing::Function& function : listing.functions) {
    auto diagnostic = cubin != nullptr ? find_lines(*cubin, function, listing) : std::nullopt;
    if (!made.diagnostic) made.diagnostic = std::move(diagnostic);
  }
  write_listing(listing, made.tables);
  return made;
}

void add_source_tables(std::vector<model::Table>& tables, const std::vector<model::Table>& more) {
  const auto added = read_listing(more);
  if (!added) return;
  Listing listing = read_listing(tables).value_or(Listing());
  listing.add(*added);
  write_listing(listing, tables);
}

}  // namespace kprof::analyze

#include "import/compiled/cuobjdump_listing.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/text/strings.hpp"
#include "io/input.hpp"
#include "kprof/error.hpp"

namespace kprof::importers {
namespace {

// The value of `key` in a line such as `REG:32 STACK:0` or `type=ET_EXEC, ABI=8, sm=90a`.
std::string_view field_of(std::string_view line, std::string_view key) {
  for (const std::string_view word : text::split(line, ' ')) {
    if (text::starts_with(word, key)) return word.substr(key.size(), word.find(',') - key.size());
  }
  throw Error("it has no " + text::quote(key));
}

// The listing has a block for each cubin and each piece of PTX in the file. A cubin's block gives the
// resources of all its functions, and only afterwards the symbols that say which of them are kernels.
class ListingReader {
 public:
  void read(std::string_view line) {
    if (!function_.empty()) {
      read_resources(line);
    } else if (text::starts_with(line, "Fatbin ")) {
      end_block();
      block_.is_ptx = text::starts_with(line, "Fatbin ptx");
    } else if (text::starts_with(line, "arch = ")) {
      block_.architecture = line.substr(line.rfind(' ') + 1);
    } else if (text::starts_with(line, "64-bit ELF:") || text::starts_with(line, "64bit elf:")) {
      read_elf_header(line);
    } else if (line == "Resource usage:") {
      block_.has_resources = true;
    } else if (block_.has_resources && text::starts_with(line, "Function ") && text::ends_with(line, ":")) {
      function_ = line.substr(line.find(' ') + 1);
      function_.pop_back();
    } else if (text::starts_with(line, "STT_FUNC")) {
      block_.has_symbols = true;
      if (text::contains(line, "STO_ENTRY")) block_.entries.emplace(line.substr(line.rfind(' ') + 1));
    }
  }

  CompiledCode finish() {
    if (!function_.empty()) throw Error("the resources of " + text::quote(function_) + " are missing");
    end_block();
    return std::move(code_);
  }

 private:
  struct Block {
    std::string architecture;
    bool is_ptx = false;
    bool is_linked = true;
    bool has_resources = false;
    bool has_symbols = false;
    std::vector<CompiledKernel> functions;
    std::unordered_set<std::string> entries;
  };

  // Older releases give the type as its number.
  void read_elf_header(std::string_view line) {
    const std::string_view type = field_of(line, "type=");
    block_.is_linked = type != "ET_REL" && type != "1";
    if (block_.architecture.empty()) block_.architecture = "sm_" + std::string(field_of(line, "sm="));
  }

  void read_resources(std::string_view line) {
    CompiledKernel& function = block_.functions.emplace_back();
    function.symbol = std::exchange(function_, {});
    function.registers = read_resource(field_of(line, "REG:"), "registers");
    function.shared_memory = read_resource(field_of(line, "SHARED:"), "bytes");
    if (const std::string_view stack = field_of(line, "STACK:"); stack != "UNKNOWN")
      function.local_memory =
          read_resource(stack, "bytes") + read_resource(field_of(line, "LOCAL:"), "bytes");
  }

  void end_block() {
    Block block = std::exchange(block_, {});
    if (!block.is_ptx && block.functions.empty()) return;
    if (!architecture_number(block.architecture))
      throw Error("the block that ends here has the architecture " + text::quote(block.architecture));
    if (block.is_ptx) return code_.ptx_architectures.push_back(block.architecture);
    if (!block.has_symbols) throw Error("the block that ends here has functions but no symbols");
    for (CompiledKernel& function : block.functions) {
      if (block.entries.count(function.symbol) == 0) continue;
      function.architecture = block.architecture;
      function.is_linked = block.is_linked;
      if (block.is_linked) {
        function.shared_memory = own_shared_memory(function.shared_memory, block.architecture);
      } else {
        function.local_memory.reset();  // It reads zero until the link.
      }
      code_.kernels.push_back(std::move(function));
    }
  }

  CompiledCode code_;
  Block block_;
  std::string function_;  // The function whose resources are on the next line.
};

}  // namespace

CompiledCode read_cuobjdump_listing(std::string_view listing) {
  io::Input input(listing);
  ListingReader reader;
  std::uint64_t number = 0;
  try {
    for (std::string line; input.read_line(line);) {
      ++number;
      reader.read(text::trim(line));
    }
    return reader.finish();
  } catch (const Error& error) {
    throw Error("line " + std::to_string(number) + " of cuobjdump's output: " + error.what());
  }
}

}  // namespace kprof::importers

#include "symbols/cubin/elf_file.hpp"

#include "base/text/strings.hpp"
#include "symbols/cubin/byte_reader.hpp"

namespace kprof::symbols {

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
  if (!text::starts_with(bytes, ELFMAG)) refuse_cubin("it is not an ELF file");
  const auto header = ByteReader(bytes, "its header").read<Elf64_Ehdr>();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
      header.e_machine != EM_CUDA) {
    refuse_cubin("it is an ELF file, but not one for a 64-bit CUDA GPU");
  }
  // Version 8 of NVIDIA's ABI moved the architecture from the first byte of the flags to the second.
  const unsigned shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  architecture_ = static_cast<int>(header.e_flags >> shift & 0xffU);
  read_sections(header);
  read_symbols();
}

void ElfFile::read_sections(const Elf64_Ehdr& header) {
  if (header.e_shentsize != sizeof(Elf64_Shdr)) refuse_cubin("its list of sections has an unknown layout");
  ByteReader list(bytes_, "its list of sections");
  const auto first = list.skip(header.e_shoff).read<Elf64_Shdr>();
  sections_.push_back(first);
  // With over 65,279 sections, the first entry holds the numbers that the header has no room for.
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  while (sections_.size() < count) sections_.push_back(list.read<Elf64_Shdr>());
  section_names_ = contents(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link);
}

void ElfFile::read_symbols() {
  const auto table = first_of_type(SHT_SYMTAB);
  if (!table) refuse_cubin("it has no symbol table");
  const std::string_view names = contents(sections_[*table].sh_link);
  const auto wide_table = first_of_type(SHT_SYMTAB_SHNDX);
  const std::string_view wide_indices = wide_table ? contents(*wide_table) : std::string_view();

  std::uint64_t name_bytes = 0;
  for (ByteReader entries(contents(*table), "its symbol table"); !entries.done();) {
    const auto entry = entries.read<Elf64_Sym>();
    constexpr unsigned entry_point = 0x10;  // NVIDIA's flag in `st_other`
    Symbol symbol{{}, {entry.st_shndx, entry.st_value}, entry.st_size, (entry.st_other & entry_point) != 0};
    if (entry.st_shndx == SHN_XINDEX) {
      symbol.start.section = ByteReader(wide_indices, "its table of section numbers")
                                 .skip(symbols_.size() * sizeof(Elf64_Word))
                                 .read<Elf64_Word>();
    } else if (entry.st_shndx >= SHN_LORESERVE) {
      symbol.start.section = SHN_UNDEF;
    }
    if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && symbol.start.section != SHN_UNDEF)
      symbol.name = ByteReader(names, "its table of names").skip(entry.st_name).text();
    // Names may share their ends, but many that share one long text would take quadratic time to read.
    name_bytes += symbol.name.size();
    if (name_bytes > 8 * bytes_.size()) refuse_cubin("the names of its functions overlap");
    symbols_.push_back(symbol);
  }
}

std::optional<std::uint32_t> ElfFile::first_of_type(std::uint32_t type) const {
  for (std::uint32_t i = 0; i < sections_.size(); ++i) {
    if (sections_[i].sh_type == type) return i;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> ElfFile::find_section(std::string_view name) const {
  const std::string ended = std::string(name) + '\0';
  for (std::uint32_t i = 0; i < sections_.size(); ++i) {
    const std::uint32_t at = sections_[i].sh_name;
    if (at < section_names_.size() && text::starts_with(section_names_.substr(at), ended)) return i;
  }
  return std::nullopt;
}

std::string_view ElfFile::contents(std::uint32_t section) const {
  if (section >= sections_.size()) refuse_cubin("it lacks section " + std::to_string(section));
  const Elf64_Shdr& header = sections_[section];
  if (header.sh_type == SHT_NOBITS) return {};
  return ByteReader(bytes_, "one of its sections").skip(header.sh_offset).take(header.sh_size);
}

ElfFile::Relocations ElfFile::relocations_of(std::uint32_t section) const {
  Relocations found;
  std::uint64_t bytes_read = 0;
  for (std::uint32_t i = 0; i < sections_.size(); ++i) {
    const bool has_addends = sections_[i].sh_type == SHT_RELA;
    if (sections_[i].sh_info != section || (!has_addends && sections_[i].sh_type != SHT_REL)) continue;
    bytes_read += contents(i).size();
    if (bytes_read > bytes_.size()) refuse_cubin("its lists of relocations overlap");
    for (ByteReader entries(contents(i), "a list of its relocations"); !entries.done();) {
      const auto entry = entries.read<Elf64_Rel>();
      const std::uint64_t symbol = ELF64_R_SYM(entry.r_info);
      if (symbol >= symbols_.size()) refuse_cubin("a relocation names a symbol that it lacks");
      Relocation& relocation = found[entry.r_offset] = {symbols_[symbol].start, std::nullopt};
      if (has_addends) relocation.addend = entries.read<std::uint64_t>();
    }
  }
  return found;
}

}  // namespace kprof::symbols

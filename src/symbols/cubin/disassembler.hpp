#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kprof::symbols {

struct EncodedInstruction {
  std::uint64_t offset = 0;  ///< In its function. The targets of branches are given in the same terms.
  std::string bytes;
};

/// The SASS of each instruction, such as `LDG.E R0, desc[UR4][R2.64]`, from one run of NVIDIA's `nvdisasm`.
/// `architecture` is 90 for sm_90. Throws Error, with the reason, if the program is not installed or fails.
///
/// It starts a process, so it is for showing a report and never for collecting one.
std::vector<std::string> disassemble(int architecture, const std::vector<EncodedInstruction>& instructions);

/// `0x1a0`
std::string offset_text(std::uint64_t offset);

}  // namespace kprof::symbols

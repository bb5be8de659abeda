#pragma once

#include <string>

#include "kprof/record.hpp"

// What a comparison says of registers, shared memory, local memory and theoretical occupancy.
namespace kprof::analyze {

/// `registers 96 to 168; now uses 736 bytes of local memory`. Empty if nothing that both records have
/// changed.
std::string describe_compiler_changes(const Record& before, const Record& after);

/// A kernel's name with its template arguments: `gemm<128, float>`. In a build nothing else tells the
/// instances of a template apart.
std::string instance_name(const Record& record);
/// RecordComparison::detail for a pair of compiled kernels: which instances they are, if they are templates.
std::string instance_detail(const Record& before, const Record& after);

}  // namespace kprof::analyze

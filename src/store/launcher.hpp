#pragma once

#include "model/model.hpp"

// What a job's launcher (Open MPI, PMI, Slurm or torchrun) tells this process about itself.
namespace kprof::store {

std::optional<int> process_rank();
std::string host_name();

/// This process, whose first session on a file has this `run`.
model::ProcessInfo describe_this_process(const Run& run);

}  // namespace kprof::store

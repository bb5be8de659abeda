#pragma once

#include "model/model.hpp"

// What a job's launcher (Open MPI, PMI, Slurm or torchrun) tells this process about itself.
namespace kprof::store {

std::optional<int> process_rank();
std::string host_name();
/// Unsets the launchers' ranks, for a process that goes on to write the report of the whole job.
void forget_process_rank();

/// This process, whose first session on a file has this `run`.
model::ProcessInfo describe_this_process(const Run& run);
/// The same with no time of starting.
model::ProcessInfo describe_this_process();

}  // namespace kprof::store

#pragma once

#include <string>

// NVIDIA's libraries, opened on first use and never closed: closing CUPTI 13.0 or 13.1 crashes at exit.
// Everything here throws Trouble where a library cannot be had.
namespace kprof::nvidia {

enum class Library { driver, cupti, nvperf, checkpoint };

/// Null if this version of the library lacks the symbol. A CUPTI that only traces counts as having none of
/// the functions for counters, whichever of them it exports.
void* find_symbol(Library library, const char* name);
void* require_symbol(Library library, const char* name);

/// Throws unless a real libcuda loads. It does not initialise CUDA.
void require_driver();
/// As cuDriverGetVersion: 13000 for CUDA 13.0.
int driver_version();

/// As cuptiGetVersion: 24 to 28 for CUDA 12.6 to 12.9, then 130000 and up. Before that, several releases
/// share a number: 18 is 11.8, 12.0 and 12.1. Needs no driver before 13.2.
int cupti_version();
std::string cupti_path();
/// False for a CUPTI before 12.6 Update 2. It has no Range Profiler, so kprof uses it only to trace.
bool cupti_has_counters();
/// Throws `old_cupti` or `old_jetpack`, which says what would bring counters, if CUPTI only traces.
void require_cupti_counters();
/// Throws the same for another lack, such as "has no cuptiGetGraphId".
[[noreturn]] void refuse_old_cupti(const std::string& lack);
/// One more place to look for CUPTI, ahead of the toolkit's. It has no effect once CUPTI is loaded.
void add_cupti_folder(const std::string& folder);

}  // namespace kprof::nvidia

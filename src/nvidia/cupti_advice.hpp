#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kprof/error.hpp"

// What to tell a user whose CUPTI is missing or old. The way to a better one depends on the machine.
namespace kprof::nvidia {

struct Installation {
  int driver = 0;                       ///< As cuDriverGetVersion. Zero if there is no driver.
  std::optional<std::uint64_t> jetson;  ///< The release of Jetson Linux, such as 35 for JetPack 5.
};

/// Who chose the CUPTI that kprof uses.
enum class CuptiOrigin { program, variable, search };

/// How to install a CUPTI that the driver can run, in a place where kprof looks.
std::string how_to_get_cupti(const Installation& installation);

/// The `old_cupti` or `old_jetpack` diagnostic for the CUPTI at `path`. `lack` says what is wrong with it.
Diagnostic cupti_is_old(const std::string& path, const std::string& lack, CuptiOrigin origin,
                        const Installation& installation);

}  // namespace kprof::nvidia

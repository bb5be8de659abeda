#pragma once

namespace kprof::text {

/// How a command line sets an option. It is a column of the tables of options and of filters' options.
struct Flag {
  /// With commas, as in `-k,--kernel`. Null if the option has no flag.
  const char* names = nullptr;
  /// What the help calls its value. Null for a switch, which also has a form that starts with `--no-`.
  const char* value = nullptr;
  const char* help = nullptr;
  /// What joins the values of a repeated flag in the option's variable. Null if the last value holds.
  const char* separator = nullptr;
  /// The mode that the flag implies. A kernel filter implies `kernels` and a range filter `ranges` anyway.
  const char* mode = nullptr;
};

}  // namespace kprof::text

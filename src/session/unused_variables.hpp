#pragma once

#include "session/read_settings.hpp"

// Remarks on KPROF_* variables that have no effect.
namespace kprof::session {

/// Whether a command such as `kprof run` has set this variable unasked, so that the user knows nothing of it.
bool is_set_by_command(const std::string& name);

/// One for each variable that kprof does not read, but that looks like one that it does. None if the last
/// call found the same.
std::vector<Diagnostic> unknown_variables();

/// One for each variable that configures a session but does not start one.
std::vector<Diagnostic> variables_without_session();

/// Adds a remark that the session ignores this variable, unless an earlier session of this process has said
/// so.
void ignore_variable(const std::string& name, const std::string& reason, std::vector<Diagnostic>& remarks);

/// Such a remark for each variable that the code overrules, or that has no use in the session's mode.
/// `given` is what the code set, and `settings` is what the session runs with.
std::vector<Diagnostic> ignored_variables(const Options::Data& given, const collect::Settings& settings);

}  // namespace kprof::session

#pragma once

#include <csignal>
#include <string>
#include <utility>
#include <vector>

#include "cli/run/variables.hpp"
#include "kprof/error.hpp"

// Starting the user's program, and standing in for it towards whoever started this command.
namespace kprof::cli {

struct Program {
  std::vector<std::string> words;
  Variables variables;
  bool prints_to_stderr = false;  ///< Its standard output goes there, to keep the report's apart.
  bool children_are_measured = true;
};

struct Ending {
  int status = 0;
  int signal = 0;  ///< The one that killed the program, or 0.

  [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0; }
  /// "exited with status 3", "died of signal 9".
  [[nodiscard]] std::string text() const;
};

struct CannotStart : Error {
  CannotStart(const std::string& message, int shell_status) : Error(message), status(shell_status) {}

  int status;  ///< As a shell exits: 127 if there is no such program, and otherwise 126.
};

/// While it lasts, the signals that ask a program to stop or to act do not kill this command. They go on to
/// the program, if it is running.
class SignalRelay {
 public:
  SignalRelay();
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  /// The last signal that asked to stop, or 0.
  [[nodiscard]] static int stop_signal();
  /// How many such signals have come.
  [[nodiscard]] static int stop_count();

 private:
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

/// Whether a shell would find a program of this name on the PATH.
bool is_on_path(const std::string& name);

/// Runs the program to its end, on this command's standard input. Throws CannotStart.
Ending run_program(const Program& program);

/// From now on, a process whose parent ends becomes this command's child, for `has_descendants` to see.
void adopt_orphans();
bool has_descendants();

/// Returns the program's status, or dies of its signal, so that a shell's loop stops at Ctrl-C.
int end_like(const Ending& ending);

}  // namespace kprof::cli

#pragma once

#include "nvidia/callbacks/subscriber.hpp"

// Reads the arguments of a driver call from a callback's `functionParams`.
// They are the program's, and unchecked.
namespace kprof::nvidia {

/// Fills in the kernel, the shape and the stream of the launch with this callback id.
void read_launch(std::uint32_t id, bool per_thread, const void* arguments, WorkCall& call);

/// A callback's `symbolName`, or nothing if it points nowhere, which CUPTI 13.1 is reported to do.
std::string copy_symbol(const char* symbol);

/// For the calls that begin and end a capture, which all take the stream first.
Stream leading_stream(const void* arguments, bool per_thread);

/// These two read a result, so they are for the exit of a call that has succeeded.
void* captured_graph(const void* arguments);
struct Instantiation {
  void* graph;
  void* executable;
};
Instantiation instantiation(const void* arguments);
void* destroyed_graph(const void* arguments);

struct EventUse {
  void* event;
  Stream stream;
};
EventUse recorded_event(const void* arguments, bool per_thread);
EventUse awaited_event(const void* arguments, bool per_thread);

}  // namespace kprof::nvidia

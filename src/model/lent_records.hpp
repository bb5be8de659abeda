#pragma once

#include <memory>

#include "kprof/record.hpp"

// `for (auto& finding : make_record().findings())` destroys the record before the loop begins, so an accessor
// that returns a reference keeps its record alive until the caller's scope has ended.
//
// Overloading the accessors for temporaries would break released programs: `&Record::name` would not compile,
// and with a copy as the result, `const Finding& first = report.at("x").findings()[0]` would dangle.
namespace kprof::model {

/// Holds `record` until this thread makes the same call at the same depth of its stack again, or ends. By
/// then the scope of this call is over. So memory grows with the calls in a program's code, not with how
/// often they run.
const Record::Data& lend(const std::shared_ptr<const Record::Data>& record, const void* call,
                         const void* frame);

}  // namespace kprof::model

/// For the body of an accessor, which must be `noinline`:
/// its return address is what tells one call from another.
#define KPROF_LEND(record) \
  ::kprof::model::lend(record, __builtin_return_address(0), __builtin_frame_address(0))

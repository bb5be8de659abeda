#ifndef KPROF_C_SESSION_H
#define KPROF_C_SESSION_H

#include "kprof/c/measurement.h"
#include "kprof/c/options.h"
#include "kprof/c/report.h"

KPROF_C_BEGIN

/* Measures from its creation until it is stopped or destroyed. One at a time, any number in a row. */
typedef struct kprof_session kprof_session;

/* `options` may be null. */
KPROF_API kprof_result kprof_session_create(const kprof_options* options, kprof_session** session);
KPROF_API void kprof_session_destroy(kprof_session* session);

/* Calls `work` as often as it takes to collect every metric. `user`, `options` and `measurement` may be null;
 * the record is in the session's report either way. The session goes on after KPROF_ERROR_ABORTED. */
KPROF_API kprof_result kprof_session_measure(kprof_session* session, const char* name, kprof_callback work,
                                             void* user, const kprof_measure_options* options,
                                             kprof_record** measurement);
KPROF_API kprof_result kprof_session_report(kprof_session* session, kprof_report** report);
KPROF_API kprof_result kprof_session_take_report(kprof_session* session, kprof_report** report);
KPROF_API kprof_result kprof_session_stop(kprof_session* session);

/* Starts the implicit session now, if the KPROF_* variables ask for one. Otherwise the first range does. */
KPROF_API void kprof_start_from_environment(void);

/* One more folder in which to look for CUPTI, ahead of the toolkit's. It has no effect once CUPTI is loaded.
 */
KPROF_API kprof_result kprof_add_cupti_folder(const char* folder);

KPROF_C_END

#endif

#ifndef KPROF_C_SWEEP_H
#define KPROF_C_SWEEP_H

#include "kprof/c/format.h"
#include "kprof/c/session.h"

KPROF_C_BEGIN

typedef int32_t kprof_axis_type;
enum {
  KPROF_AXIS_TYPE_INTEGER = 0,
  KPROF_AXIS_TYPE_NUMBER = 1,
  KPROF_AXIS_TYPE_TEXT = 2,
  KPROF_AXIS_TYPE_BOOLEAN = 3
};

/* What a sweep varies. */
typedef struct kprof_axes kprof_axes;

KPROF_API kprof_result kprof_axes_create(kprof_axes** axes);
KPROF_API void kprof_axes_destroy(kprof_axes* axes);
KPROF_API kprof_result kprof_axes_add_integers(kprof_axes* axes, const char* axis, const int64_t* values,
                                               size_t count);
KPROF_API kprof_result kprof_axes_add_numbers(kprof_axes* axes, const char* axis, const double* values,
                                              size_t count);
KPROF_API kprof_result kprof_axes_add_texts(kprof_axes* axes, const char* axis, const char* const* values,
                                            size_t count);
KPROF_API kprof_result kprof_axes_add_booleans(kprof_axes* axes, const char* axis, const bool* values,
                                               size_t count);

/* One variant of a sweep. One that a callback is given lasts only as long as that call. */
typedef struct kprof_point kprof_point;

KPROF_API kprof_result kprof_record_point(const kprof_record* record, const kprof_point** point);
KPROF_API kprof_result kprof_point_axes(const kprof_point* point, const char* const** axes, size_t* count);
KPROF_API kprof_result kprof_point_type(const kprof_point* point, const char* axis, kprof_axis_type* type);
KPROF_API kprof_result kprof_point_integer(const kprof_point* point, const char* axis, int64_t* value);
KPROF_API kprof_result kprof_point_number(const kprof_point* point, const char* axis, double* value);
KPROF_API kprof_result kprof_point_boolean(const kprof_point* point, const char* axis, bool* value);
KPROF_API kprof_result kprof_point_text(const kprof_point* point, const char* axis, const char** value);

/* Returns zero to go on. Anything else ends kprof_session_sweep with KPROF_ERROR_ABORTED. */
typedef int (*kprof_point_callback)(kprof_point* point, void* user);
/* For a callback, which then returns zero: the sweep gives this point up and goes on. The point is
 * `launch_failed` with this reason, or `rejected` if the callback is the check. */
KPROF_API kprof_result kprof_point_fail(kprof_point* point, const char* reason);

typedef struct kprof_sweep_options kprof_sweep_options;

KPROF_API kprof_result kprof_sweep_options_create(kprof_sweep_options** options);
KPROF_API void kprof_sweep_options_destroy(kprof_sweep_options* options);
KPROF_API kprof_result kprof_sweep_options_measure(kprof_sweep_options* options,
                                                   const kprof_measure_options* each_point);
/* `user` may be null. */
KPROF_API kprof_result kprof_sweep_options_setup(kprof_sweep_options* options, kprof_point_callback callback,
                                                 void* user);
KPROF_API kprof_result kprof_sweep_options_check(kprof_sweep_options* options, kprof_point_callback callback,
                                                 void* user);
KPROF_API kprof_result kprof_sweep_options_set(kprof_sweep_options* options, const char* option,
                                               const char* value);

/* A record for each point, ranked by time. */
typedef struct kprof_sweep kprof_sweep;

/* `user`, `options` and `sweep` may be null; the records are in the session's report either way. */
KPROF_API kprof_result kprof_session_sweep(kprof_session* session, const char* name, const kprof_axes* axes,
                                           kprof_point_callback work, void* user,
                                           const kprof_sweep_options* options, kprof_sweep** sweep);
KPROF_API kprof_result kprof_report_sweeps(const kprof_report* report, const kprof_sweep* const** sweeps,
                                           size_t* count);

/* A sweep of your own, which may outlive its report. */
KPROF_API kprof_result kprof_sweep_copy(const kprof_sweep* sweep, kprof_sweep** copy);
KPROF_API void kprof_sweep_destroy(kprof_sweep* sweep);
KPROF_API kprof_result kprof_sweep_name(const kprof_sweep* sweep, const char** name);
KPROF_API kprof_result kprof_sweep_records(const kprof_sweep* sweep, const kprof_record* const** records,
                                           size_t* count);
KPROF_API kprof_result kprof_sweep_best(const kprof_sweep* sweep, const kprof_record** best);
KPROF_API kprof_result kprof_sweep_ties(const kprof_sweep* sweep, const kprof_record* const** records,
                                        size_t* count);

/* As text or Markdown. The text goes to kprof_free. */
KPROF_API kprof_result kprof_sweep_write(const kprof_sweep* sweep, kprof_format format, FILE* file);
KPROF_API kprof_result kprof_sweep_to_string(const kprof_sweep* sweep, kprof_format format, char** text);

KPROF_C_END

#endif

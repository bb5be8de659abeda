#ifndef KPROF_C_DIFF_H
#define KPROF_C_DIFF_H

#include "kprof/c/table.h"

KPROF_C_BEGIN

typedef struct kprof_diff_options kprof_diff_options;

KPROF_API kprof_result kprof_diff_options_create(kprof_diff_options** options);
KPROF_API void kprof_diff_options_destroy(kprof_diff_options* options);
KPROF_API kprof_result kprof_diff_options_pair(kprof_diff_options* options, const char* old_name,
                                               const char* new_name);
KPROF_API kprof_result kprof_diff_options_only(kprof_diff_options* options, const char* name);
KPROF_API kprof_result kprof_diff_options_set(kprof_diff_options* options, const char* option,
                                              const char* value);

/* What changed between two reports or two records. */
typedef struct kprof_diff kprof_diff;
/* A range or a launch before and after the change. */
typedef struct kprof_diff_pair kprof_diff_pair;

/* `options` may be null. */
KPROF_API kprof_result kprof_report_diff(const kprof_report* before, const kprof_report* after,
                                         const kprof_diff_options* options, kprof_diff** diff);
/* Two records of one report, by their names. */
KPROF_API kprof_result kprof_report_diff_named(const kprof_report* report, const char* before,
                                               const char* after, kprof_diff** diff);
KPROF_API kprof_result kprof_record_diff(const kprof_record* before, const kprof_record* after,
                                         kprof_diff** diff);
KPROF_API void kprof_diff_destroy(kprof_diff* diff);

KPROF_API kprof_result kprof_diff_summary(const kprof_diff* diff, const char** summary);
KPROF_API kprof_result kprof_diff_pairs(const kprof_diff* diff, const kprof_diff_pair* const** pairs,
                                        size_t* count);
KPROF_API kprof_result kprof_diff_added(const kprof_diff* diff, const kprof_record* const** records,
                                        size_t* count);
KPROF_API kprof_result kprof_diff_removed(const kprof_diff* diff, const kprof_record* const** records,
                                          size_t* count);
KPROF_API kprof_result kprof_diff_notes(const kprof_diff* diff, const char* const** notes, size_t* count);

KPROF_API kprof_result kprof_diff_write(const kprof_diff* diff, kprof_format format, FILE* file);
/* The text goes to kprof_free. */
KPROF_API kprof_result kprof_diff_to_string(const kprof_diff* diff, kprof_format format, char** text);

/* A pair of your own, which may outlive its diff. */
KPROF_API kprof_result kprof_diff_pair_copy(const kprof_diff_pair* pair, kprof_diff_pair** copy);
KPROF_API void kprof_diff_pair_destroy(kprof_diff_pair* pair);

KPROF_API kprof_result kprof_diff_pair_name(const kprof_diff_pair* pair, const char** name);
KPROF_API kprof_result kprof_diff_pair_explanation(const kprof_diff_pair* pair, const char** explanation);
/* KPROF_ABSENT unless both records were timed. */
KPROF_API kprof_result kprof_diff_pair_speedup(const kprof_diff_pair* pair, double* speedup);
KPROF_API kprof_result kprof_diff_pair_time_changed(const kprof_diff_pair* pair, bool* changed);
KPROF_API kprof_result kprof_diff_pair_before(const kprof_diff_pair* pair, const kprof_record** record);
KPROF_API kprof_result kprof_diff_pair_after(const kprof_diff_pair* pair, const kprof_record** record);
KPROF_API kprof_result kprof_diff_pair_launch_changes(const kprof_diff_pair* pair,
                                                      const char* const** changes, size_t* count);
KPROF_API kprof_result kprof_diff_pair_findings_gained(const kprof_diff_pair* pair,
                                                       const kprof_finding* const** findings, size_t* count);
KPROF_API kprof_result kprof_diff_pair_findings_lost(const kprof_diff_pair* pair,
                                                     const kprof_finding* const** findings, size_t* count);
KPROF_API kprof_result kprof_diff_pair_table(const kprof_diff_pair* pair, const char* name,
                                             const kprof_table** table);
KPROF_API kprof_result kprof_diff_pair_tables(const kprof_diff_pair* pair, const kprof_table* const** tables,
                                              size_t* count);

KPROF_C_END

#endif

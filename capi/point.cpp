#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

kprof_result kprof_axes_create(kprof_axes** axes) {
  return KPROF_NEEDS(axes).run([&] { *axes = new kprof_axes; });
}

void kprof_axes_destroy(kprof_axes* axes) { delete axes; }

kprof_result kprof_axes_add_integers(kprof_axes* axes, const char* axis, const int64_t* values,
                                     size_t count) {
  return KPROF_NEEDS(axes, axis, values).run([&] {
    axes->value.add(axis, std::vector<int64_t>(values, values + count));
  });
}

kprof_result kprof_axes_add_numbers(kprof_axes* axes, const char* axis, const double* values, size_t count) {
  return KPROF_NEEDS(axes, axis, values).run([&] {
    axes->value.add(axis, std::vector<double>(values, values + count));
  });
}

kprof_result kprof_axes_add_texts(kprof_axes* axes, const char* axis, const char* const* values,
                                  size_t count) {
  return KPROF_NEEDS(axes, axis, values).run([&] {
    axes->value.add(axis, texts_of(values, count, "values"));
  });
}

kprof_result kprof_axes_add_booleans(kprof_axes* axes, const char* axis, const bool* values, size_t count) {
  return KPROF_NEEDS(axes, axis, values).run([&] {
    axes->value.add(axis, std::vector<bool>(values, values + count));
  });
}

kprof_result kprof_record_point(const kprof_record* record, const kprof_point** point) {
  return KPROF_NEEDS(record, point).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(kprof_point{record->value.point()}); };
    *point = record->loans.once("point", make).data;
  });
}

kprof_result kprof_point_axes(const kprof_point* point, const char* const** axes, size_t* count) {
  return KPROF_NEEDS(point, axes, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.array(arena.keep(point->value.axes()), view_text); };
    point->loans.once("axes", make).store(axes, count);
  });
}

kprof_result kprof_point_type(const kprof_point* point, const char* axis, kprof_axis_type* type) {
  return KPROF_NEEDS(point, axis, type).run([&] { *type = to_c(point->value.type(axis)); });
}

kprof_result kprof_point_integer(const kprof_point* point, const char* axis, int64_t* value) {
  return KPROF_NEEDS(point, axis, value).run([&] { *value = point->value.integer(axis); });
}

kprof_result kprof_point_number(const kprof_point* point, const char* axis, double* value) {
  return KPROF_NEEDS(point, axis, value).run([&] { *value = point->value.number(axis); });
}

kprof_result kprof_point_boolean(const kprof_point* point, const char* axis, bool* value) {
  return KPROF_NEEDS(point, axis, value).run([&] { *value = point->value.boolean(axis); });
}

kprof_result kprof_point_text(const kprof_point* point, const char* axis, const char** value) {
  return KPROF_NEEDS(point, axis, value).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(point->value.text(axis)); };
    *value = point->loans.once(std::string("text ") + axis, make).data->c_str();
  });
}

kprof_result kprof_point_fail(kprof_point* point, const char* reason) {
  return KPROF_NEEDS(point, reason).run([&] { point->failure = reason; });
}

#include <cerrno>
#include <ostream>
#include <streambuf>
#include <system_error>

#include "base/text/coded_error.hpp"
#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

// Passes everything on at once: the FILE has a buffer of its own.
class FileBuffer : public std::streambuf {
 public:
  explicit FileBuffer(std::FILE* file) : file_(file) {}

  /// Throws if anything was lost.
  void finish() {
    if (std::fflush(file_) != 0) error_ = errno;
    if (error_ != 0)
      throw kprof::text::CodedError("output_failed",
                                    "cannot write to the file: " + std::generic_category().message(error_));
  }

 private:
  std::streamsize xsputn(const char* text, std::streamsize count) override {
    const auto written =
        static_cast<std::streamsize>(std::fwrite(text, 1, static_cast<std::size_t>(count), file_));
    if (written != count) error_ = errno;
    return written;
  }

  int_type overflow(int_type character) override {
    const char byte = traits_type::to_char_type(character);
    return character == traits_type::eof() || xsputn(&byte, 1) == 1 ? 0 : traits_type::eof();
  }

  std::FILE* file_;
  int error_ = 0;
};

}  // namespace

void kprof::capi::write_to(std::FILE* file, const std::function<void(std::ostream&)>& write) {
  FileBuffer buffer(file);
  std::ostream out(&buffer);
  write(out);
  buffer.finish();
}

kprof_result kprof_parse_format(const char* name, kprof_format* format) {
  return KPROF_NEEDS(name, format).run([&] { *format = to_c(kprof::parse_format(name)); });
}

kprof_result kprof_report_write(const kprof_report* report, kprof_format format, FILE* file) {
  return KPROF_NEEDS(report, file).run([&] {
    write_to(file, [&](std::ostream& out) { kprof::write(out, report->value, to_format(format)); });
  });
}

kprof_result kprof_report_to_string(const kprof_report* report, kprof_format format, char** text) {
  return KPROF_NEEDS(report, text).run([&] {
    *text = give_text(kprof::to_string(report->value, to_format(format)));
  });
}

kprof_result kprof_record_to_string(const kprof_record* record, char** text) {
  return KPROF_NEEDS(record, text).run([&] { *text = give_text(kprof::to_string(record->value)); });
}

// What a program may do with descriptors that it did not open, and with its standard streams.
#include <fcntl.h>
#include <sys/file.h>

#include <thread>

#include "io/standard_streams.hpp"
#include "sessions.hpp"

using namespace sample;

namespace {

constexpr int most_descriptors = 300;

void expect(bool condition) {
  if (!condition) throw Error("not as expected");
}

void close_all() {
  for (int number = 3; number < most_descriptors; ++number) close(number);
}

int open_users_file(const std::string& path, int flags = 0) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | flags, 0600);
  expect(write(file, "USER DATA\n", 10) == 10);
  return file;
}

// Closes all that kprof has open, and gives every number that kprof can have had to one file.
void take_every_descriptor(const std::string& path) {
  close_all();
  const int file = open_users_file(path);
  expect(flock(file, LOCK_EX) == 0);
  for (int number = file + 1; number < most_descriptors; ++number) dup2(file, number);
}

void expect_every_descriptor_untouched(const std::string& path) {
  for (int number = 3; number < most_descriptors; ++number) expect(lseek(number, 0, SEEK_CUR) == 10);
  expect(flock(open(path.c_str(), O_RDONLY), LOCK_EX | LOCK_NB) != 0);
  expect(read_file(path) == "USER DATA\n");
}

std::string only_temporary_report(const Folder& folder) {
  for (const auto& entry : fs::directory_iterator(folder.path)) {
    if (entry.path().filename().string().rfind("kprof-", 0) == 0) return names(Report::load(entry.path()));
  }
  return "there is none";
}

}  // namespace

TEST_CASE("a program that takes every descriptor keeps its file, and kprof keeps every record") {
  const Folder folder;
  const std::string path = folder / "out.json";
  for (int moment = 0; moment < 5; ++moment) {
    CAPTURE(moment);
    CHECK(in_child([&] {
            const auto at = [&](int now) {
              if (now == moment) take_every_descriptor(folder / "data");
            };
            run_session(path, "a", head_of(Mode::ranges, {{"n", 1}}));
            at(0);  // only the finished file is held
            Output output(path, head_of(Mode::ranges, {{"n", 1}}));
            output.add(record(launch("b")));
            at(1);
            output.add(record(launch("c")));
            expect(names(Report::load(path)) == "a b c");
            at(2);
            run_session(path, "d", head_of(Mode::ranges, {{"n", 2}}));  // rewrites the journal
            output.add(record(launch("e")));
            at(3);
            expect(!output.take_trouble());
            output.commit();
            at(4);
            Report::load(path).save(path);
            expect(in_child([&] { expect_every_descriptor_untouched(folder / "data"); }) == 0);
          }) == 0);
    CHECK(names(Report::load(path)) == "a b c d e");
    CHECK(folder.files() == 2);
  }
}

TEST_CASE("the program's own descriptor for the report is not taken for kprof's") {
  const Folder folder;
  const std::string path = folder / "out.json";
  CHECK(in_child([&] {
          run_session(path, "a");
          const int own = open(path.c_str(), O_RDONLY);
          for (int number = 3; number < most_descriptors; ++number) dup2(own, number);
          run_session(path, "b");
          for (int number = 3; number < most_descriptors; ++number) expect(lseek(number, 0, SEEK_CUR) == 0);
        }) == 0);
  CHECK(names(Report::load(path)) == "a b");
}

TEST_CASE("other processes stay off a file whose descriptors the program has closed") {
  const Folder folder;
  const std::string path = folder / "out.json";
  CHECK(in_child([&] {
          const auto is_diverted = [&] {
            return in_child([&] { expect(Output(path, head_of()).path() != path); }) == 0;
          };
          Output output(path, head_of());
          output.add(record(launch("a")));
          close_all();
          expect(is_diverted());
          output.commit();
          close_all();
          expect(is_diverted());
        }) == 0);
  CHECK(names(Report::load(path)) == "a");
}

TEST_CASE("records outlast both the descriptor and the name of their file") {
  const Folder folder;
  const std::string path = folder / "out.json";
  CHECK(in_child([&] {
          run_session(path, "a");
          Output output(path, head_of());
          for (int i = 0; i < 100; ++i) output.add(record(launch("b")));  // more than a page
          fs::remove(path);
          fs::remove(path + ".journal");
          take_every_descriptor(folder / "data");
          output.add(record(launch("c")));
          output.commit();
          expect_every_descriptor_untouched(folder / "data");
        }) == 0);
  CHECK(Report::load(path).records().size() == 102);
}

TEST_CASE("a stream's nameless journal outlasts its descriptor") {
  const Folder folder;
  CHECK(in_child([&] {
          dup2(open((folder / "log").c_str(), O_WRONLY | O_CREAT, 0600), STDOUT_FILENO);
          Output output("/proc/self/fd/1", head_of());
          output.add(record(launch("a")));
          take_every_descriptor(folder / "data");
          output.add(record(launch("b")));
          output.commit();
          expect_every_descriptor_untouched(folder / "data");
        }) == 0);
  const std::string log = read_file(folder / "log");
  CHECK(names(Report::parse(log.substr(log.find("{\"format\"")))) == "a b");
}

TEST_CASE("a report for a descriptor that the program has reused goes among the temporary files") {
  for (const int number : {STDOUT_FILENO, 20}) {
    const Folder folder;
    const Variable temporary("TMPDIR", folder.path);
    CHECK(in_child([&] {
            dup2(open("/dev/null", O_WRONLY), number);
            Output output("/proc/self/fd/" + std::to_string(number), head_of());
            output.add(record(launch("a")));
            const int file = open_users_file(folder / "data");
            dup2(file, number);
            close(file);
            expect(error_of([&] { output.commit(); }).find("has reused it") != std::string::npos);
          }) == 0);
    CHECK(read_file(folder / "data") == "USER DATA\n");
    CHECK(only_temporary_report(folder) == "a");
  }
}

TEST_CASE("closed standard descriptors stay closed") {
  const Folder folder;
  CHECK(in_child([&] {
          for (const int number : {0, 1, 2}) close(number);
          run_session(folder / "out.json", "a");
          const Output open_file(folder / "out.json", head_of());
          const Output open_stream("/dev/null", head_of());
          expect(io::Descriptor("/dev/null", O_RDONLY).number() > 2);
          for (const int number : {0, 1, 2}) expect(fcntl(number, F_GETFD) < 0);
        }) == 0);
  CHECK(names(Report::load(folder / "out.json")) == "a");
}

TEST_CASE("a named pipe gets the report if it has a reader, and holds nothing up if it has none") {
  const Folder folder;
  const Variable temporary("TMPDIR", folder.path);
  const std::string pipe = folder / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  CHECK_ERROR(run_session(pipe, "a"), "nothing has it open for reading; the whole report is in");
  CHECK(only_temporary_report(folder) == "a");

  std::string text;
  std::thread reader([&] { text = read_file(pipe); });
  Output output(pipe, head_of());
  for (int i = 0; i < 1000; ++i) output.add(record(launch("b")));  // more than a pipe holds
  output.commit();
  reader.join();
  CHECK(Report::parse(text).records().size() == 1000);
}

TEST_CASE("messages follow a redirected stderr, but stay out of a file that took its descriptor") {
  const Folder folder;
  const std::string path = folder / "file";
  const auto after = [&](const std::function<void()>& change) {
    REQUIRE(in_child([&] {
              change();
              io::print_diagnostic({"code", "message", ""});
              static_cast<void>(std::fflush(stderr));
            }) == 0);
    return read_file(path);
  };
  for (const int flags : {0, O_APPEND, O_CLOEXEC}) {
    CHECK(after([&] {
            close(STDERR_FILENO);
            open_users_file(path, flags);
          }) == "USER DATA\n");
  }
  CHECK(after([&] { dup2(open_users_file(path), STDERR_FILENO); }) == "USER DATA\nkprof: message [code]\n");
  CHECK(after([&] { expect(std::freopen(path.c_str(), "w", stderr) != nullptr); }) ==
        "kprof: message [code]\n");
}

TEST_CASE("a message to a pipe that nobody reads raises no signal") {
  CHECK(in_child([] {
          std::array<int, 2> ends{};
          expect(pipe(ends.data()) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
          close(ends[0]);
          io::print_to_stderr("message\n");
        }) == 0);
}

TEST_CASE("a forked child's output is its own, and its parent keeps its file and its lock") {
  const Folder folder;
  const std::string path = folder / "out.json";
  CHECK(store::child_output_pattern(path) == folder / "out.%p.json");
  CHECK(store::child_output_pattern("out-%p.json") == "out-%p.json");
  CHECK(store::child_output_pattern("100%%p") == "100%%p.%p");
  CHECK(store::child_output_pattern("/dev/null") == "/dev/null");

  run_session(path, "a");
  Output parent(path, head_of());
  parent.add(record(launch("b")));
  CHECK(in_child([&] {
          run_session(store::child_output_pattern(path), "child");
          expect(names(Report::load(folder / ("out." + std::to_string(getpid()) + ".json"))) == "child");
        }) == 0);
  CHECK(in_child([&] { expect(Output(path, head_of()).path() != path); }) == 0);
  parent.commit();
  CHECK(names(Report::load(path)) == "a b");
}

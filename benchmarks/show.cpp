// `kprof show` against a program that reads the same report into nlohmann/json's tree and prints the tree, as
// whole processes. The report is made from an export in the corpus, of fully profiled kernels on an H800.
#include <nlohmann/json.hpp>

#include "base/text/settings.hpp"
#include "commands.hpp"
#include "figures.hpp"

namespace {

nlohmann::json tree_of(const std::string& path) { return nlohmann::json::parse(std::ifstream(path)); }

void compare() {
  const auto corpus = kprof::text::variable("KPROF_CORPUS");
  if (!corpus) {
    std::cout << "Not run: KPROF_CORPUS does not name the corpus.\n";
    return;
  }
  const commands::ScratchFile report("report.json");
  const commands::ScratchFile shown("shown.txt");
  const commands::ScratchFile printed("tree.txt");
  commands::run({commands::kprof(), "show", *corpus + "/ncu-csv/h800_sglang.raw.csv", "--format", "json"},
                report);
  const nlohmann::json records = tree_of(report.path).at("records");
  const auto kernels = static_cast<std::size_t>(std::count_if(
      records.begin(), records.end(), [](const auto& record) { return record.at("status") == "ok"; }));

  const auto [ours, tree] = figures::side_by_side(
      5,
      [&] {
        commands::run({commands::kprof(), "show", report.path}, shown);
      },
      [&] {
        commands::run({commands::this_program(), report.path}, printed);
      });
  if (shown.count("Waves per SM") != kernels)
    throw std::runtime_error("kprof show did not print every kernel");
  figures::print_ratio("kprof show on " + kprof::text::counted(kernels, "kernel") + ", against the JSON tree",
                       {ours / 1e6, tree / 1e6}, "ms", 1.5);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) {
    std::cout << tree_of(argv[1]).dump(2) << '\n';
  } else {
    compare();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include "cli/program_words.hpp"

#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "kprof/error.hpp"

namespace kprof::cli {
namespace {

bool takes_value(const std::string& option, const std::vector<Parameter>& parameters) {
  if (option == "-h" || option == "--help") return false;
  std::vector<std::string> known;
  for (const Parameter& parameter : parameters) {
    for (const std::string_view name : text::split(parameter.name, ',')) {
      if (name == option) return parameter.takes != Takes::nothing;
      if (text::starts_with(name, "--")) known.emplace_back(name);
    }
  }
  const std::string hint = text::did_you_mean(option, known);
  throw Error("there is no option " + text::quote(option) +
              (hint.empty() ? "; see `kprof run --help`" : hint));
}

// `--count=2` and `-c2` hold their own values. In `-qo`, the last letter takes the next word.
bool takes_next_word(const std::string& word, const std::vector<Parameter>& parameters) {
  if (text::starts_with(word, "--"))
    return takes_value(word.substr(0, word.find('=')), parameters) && !text::contains(word, "=");
  for (std::size_t i = 1; i < word.size(); ++i) {
    if (takes_value({'-', word[i]}, parameters)) return i + 1 == word.size();
  }
  return false;
}

}  // namespace

std::vector<std::string> take_program_words(std::vector<std::string>& words,
                                            const std::vector<Parameter>& parameters) {
  std::size_t options = 0;
  while (options < words.size() && words[options] != "--" && text::starts_with(words[options], "-")) {
    const std::string& word = words[options];
    options += takes_next_word(word, parameters) ? 2 : 1;
    if (options > words.size()) throw Error(word + " needs a value");
  }
  const bool has_dashes = options < words.size() && words[options] == "--";
  std::vector<std::string> program(words.begin() + options + (has_dashes ? 1 : 0), words.end());
  words.resize(options);
  return program;
}

}  // namespace kprof::cli

#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyze/source/listing.hpp"

namespace kprof::analyze {

/// Reads the source files that listings name, each once.
///
/// A report may come from anyone, and what is shown of it is often published. So a file is read only if it
/// looks like source code, and only if one of these holds: it lies under the current folder or a root that
/// the user gave, or it has the very size and time that the report records for it.
class SourceReader {
 public:
  /// Each root is a folder to look in, or `OLD=NEW`. Throws Error for one that is no folder.
  explicit SourceReader(const std::vector<std::string>& roots = {});

  /// Gives each of the listing's files the text around its lines, or a note that says why not. Text that
  /// the listing holds already stays as it is.
  void read_into(Listing& listing);

 private:
  struct Root {
    std::string old_start;  ///< Empty for a folder to look in.
    std::string folder;
  };
  struct Contents {
    std::vector<std::string> lines;
    std::string refusal;
  };

  [[nodiscard]] std::vector<std::string> candidates(const std::string& path) const;
  [[nodiscard]] bool is_in_trusted_folder(const std::string& real_path) const;
  const Contents& contents_of(const std::string& real_path);
  /// Null if the file is not to be shown. It sets the file's `read_from` and `note`.
  const std::vector<std::string>* find_text(const std::string& path, Listing::File& file);

  std::vector<Root> roots_;
  std::vector<std::string> trusted_folders_;
  std::map<std::string, Contents> contents_;
};

/// Gives the instructions their SASS, where they lack it. Returns why it could not, or an empty text.
std::string add_sass(const std::vector<Listing*>& listings);

}  // namespace kprof::analyze

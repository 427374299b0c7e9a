#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"

namespace leadline::cli {

enum ExitStatus { kDone = 0, kNotMet = 1, kBadInput = 2, kFailed = 3 };

/// The plural kinds take several values, and all but kPaths split them at commas.
enum class Value { kFlag, kText, kPath, kNumber, kWhole, kTexts, kPaths, kNumbers };

struct Option {
  std::string name;  ///< "--true-mm", or in capitals for a positional one.
  Value value = Value::kText;
  std::string help;
  bool required = false;
};

/// A command as it was typed.
struct Invocation {
  /// The options that were given, keyed as over HTTP: `--true-mm` is "true_mm", and `NAME` is "name".
  Json arguments = Json::object();
  std::filesystem::path lab_file;
  bool json = false;

  /// The command's one result, on standard output. `text` needs no final newline.
  void print(const Json& value, const std::string& text) const;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  ExitStatus (*run)(const Invocation&) = nullptr;  ///< Null for one that only has subcommands.
  bool uses_lab = true;                            ///< Takes --db.
  std::string example;
  std::vector<Command> subcommands;
};

/// Every command, in the order of --help.
std::vector<Command> commands();

/// Replaces control characters, so that users' text cannot steer a terminal.
std::string printable(std::string text);

}  // namespace leadline::cli

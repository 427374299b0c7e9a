#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/cli/option.hpp"
#include "orchestrator/cli/terminal.hpp"

namespace leadline::cli {

enum ExitStatus { kDone = 0, kNotMet = 1, kBadInput = 2, kFailed = 3 };

/// One JSON object, with the fields of each of these structs.
Json joined(const auto&... parts) {
  Json object = Json::object();
  (api::insert_field(object, "", api::to_json(parts), true), ...);
  return object;
}

/// The options that all commands share.
struct Invocation {
  Path lab_file;
  bool json = false;

  /// The command's one result, on standard output: `text` or, with --json, `parts`.
  void print(const Lines& text, const auto&... parts) const { show(json ? Lines{json_text(joined(parts...))} : text); }
};

/// A part of the result of a command that wrote a file.
struct Written {
  std::string output;

  std::string sentence() const { return "Wrote " + output + "."; }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string example;
  bool uses_lab = true;  ///< Takes --db.
  std::vector<Command> subcommands;
  std::function<ExitStatus(const Invocation&)> run;  ///< Empty for one that only has subcommands.
};

/// Each type holds one command's options. Its `describe()` binds them, and its `run(invocation)` carries it out and may
/// return an ExitStatus.
template <class... Types>
std::vector<Command> commands_of() {
  const auto make = [](const auto& options) {
    Command command = options->describe();
    command.run = [options](const Invocation& invocation) {
      if constexpr (std::is_void_v<decltype(options->run(invocation))>) {
        options->run(invocation);
        return kDone;
      } else {
        return options->run(invocation);
      }
    };
    return command;
  };
  return {make(std::make_shared<Types>())...};
}

/// Every command, in the order of --help.
std::vector<Command> commands();

}  // namespace leadline::cli

#include <algorithm>
#include <csignal>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "orchestrator/api/address.hpp"
#include "orchestrator/api/http.hpp"
#include "orchestrator/api/version.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/lab/errors.hpp"

namespace leadline::cli {
namespace {

void add_option(CLI::App& app, const Option& option) {
  if (option.value_name.empty()) {
    app.add_flag_callback(option.name, [&option] { option.take(option.name, ""); }, option.help);
    return;
  }
  const auto take = [&option](const CLI::results_t& texts) {
    for (const std::string& text : texts) option.take(option.name, text);
    return true;
  };
  CLI::Option* added = app.add_option(option.name, take, option.help)->required(option.required);
  if (option.name.starts_with('-')) added->type_name(option.value_name + (option.splits ? "," : ""));
  if (option.is_list) added->expected(1, -1)->allow_extra_args();
  if (option.splits) added->delimiter(',');
}

void add_command(CLI::App& parent, const Command& command, Invocation& invocation, const Command*& chosen) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  app.footer(command.example.empty() ? "" : "Example:\n  " + command.example);
  app.preparse_callback([&chosen, &command](std::size_t) { chosen = &command; });
  for (const Option& option : command.options) add_option(app, option);
  if (command.uses_lab) {
    app.add_option("--db", invocation.lab_file,
                   "The lab file (default: $LEADLINE_DB, else one in your XDG data folder)")
        ->type_name("PATH");
  }
  app.add_flag("--json", invocation.json, "Print one JSON value");
  app.require_subcommand(command.run ? 0 : 1, 1);
  for (const Command& subcommand : command.subcommands) add_command(app, subcommand, invocation, chosen);
}

std::string usage_problem(const CLI::App& app, const CLI::ParseError& error, const std::vector<Command>& all,
                          const Command* chosen) {
  if (chosen != nullptr || app.remaining().empty()) {
    const auto used = app.get_subcommands();
    return fmt::format("{}; see `leadline {}--help`.", error.what(),
                       used.empty() ? "" : used.front()->get_name() + " ");
  }
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Command::name);
  return fmt::format("There is no command \"{}\"; {}", app.remaining().front(),
                     suggest(app.remaining().front(), names));
}

int run(int argc, char** argv) {
  Invocation invocation;
  CLI::App app("Leadline picks the measurement or label that teaches a model most.", "leadline");
  app.set_version_flag("--version", fmt::format("Leadline {}", version()));
  app.footer("Exit status: 0 done, 1 a gate or tolerance not met, 2 bad input, 3 any other failure.");
  app.add_option("--db", invocation.lab_file)->group("");
  app.add_flag("--json", invocation.json)->group("");
  app.require_subcommand(1);
  const std::vector<Command> all = commands();
  const Command* chosen = nullptr;
  for (const Command& command : all) add_command(app, command, invocation, chosen);
  try {
    if (argc == 1) throw CLI::CallForHelp();
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(usage_problem(app, error, all, chosen));
  }
  if (chosen->uses_lab && invocation.lab_file.empty()) invocation.lab_file = default_lab_file();
  const ExitStatus status = chosen->run(invocation);
  if (std::fflush(stdout) != 0) throw std::runtime_error("Standard output could not be written.");
  return status;
}

}  // namespace

}  // namespace leadline::cli

int main(int argc, char** argv) try {
  using namespace leadline;
  try {
    // A closed pipe and a file size limit then fail the write, which can be reported.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    cli::start_log();
    return cli::run(argc, argv);
  } catch (const std::exception& error) {
    const Refusal refusal = refusal_of(error);
    cli::say(fmt::format("leadline: {}", refusal.what()));
    if (std::count(argv, argv + argc, std::string_view("--json")) > 0) cli::show({api::write_refusal(refusal)});
    return refusal.status < 500 ? cli::kBadInput : cli::kFailed;
  }
} catch (...) {
  return leadline::cli::kFailed;
}

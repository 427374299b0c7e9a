#include <algorithm>
#include <charconv>
#include <cmath>
#include <csignal>

#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "orchestrator/cli/command.hpp"
#include "orchestrator/api/address.hpp"
#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/version.hpp"
#include "orchestrator/service/wire.hpp"

namespace leadline::cli {
namespace {

std::string key_of(const Option& option) {
  std::string key = CLI::detail::to_lower(option.name.substr(option.name.find_first_not_of('-')));
  std::ranges::replace(key, '-', '_');
  return key;
}

template <class Number>
Number number_of(const Option& option, std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) {
    throw std::invalid_argument(
        fmt::format("{} needs a {}number, not \"{}\".", option.name, std::is_integral_v<Number> ? "whole " : "", text));
  }
  return number;
}

Json value_of(const Option& option, const std::string& text) {
  if (option.value == Value::kWhole) return number_of<std::int64_t>(option, text);
  if (option.value == Value::kNumber || option.value == Value::kNumbers) return number_of<double>(option, text);
  return text;
}

void add_option(CLI::App& app, const Option& option, Json& arguments) {
  const std::string key = key_of(option);
  if (option.value == Value::kFlag) {
    app.add_flag_callback(option.name, [&arguments, key] { arguments[key] = true; }, option.help);
    return;
  }
  const bool several = option.value >= Value::kTexts;
  const auto take = [&arguments, &option, key, several](const CLI::results_t& texts) {
    for (const std::string& text : texts)
      (several ? arguments[key].emplace_back() : arguments[key]) = value_of(option, text);
    return true;
  };
  CLI::Option* added = app.add_option(option.name, take, option.help)->required(option.required);
  constexpr std::array kTypeNames = {"", "TEXT", "PATH", "NUMBER", "N", "TEXT,", "PATH", "NUMBER,"};
  if (option.name.starts_with('-')) added->type_name(kTypeNames.at(static_cast<std::size_t>(option.value)));
  if (several) added->expected(1, -1)->allow_extra_args();
  if (several && option.value != Value::kPaths) added->delimiter(',');
}

void add_command(CLI::App& parent, const Command& command, Invocation& invocation, const Command*& chosen) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  app.footer(command.example.empty() ? "" : "Example:\n  " + command.example);
  app.preparse_callback([&chosen, &command](std::size_t) { chosen = &command; });
  for (const Option& option : command.options) add_option(app, option, invocation.arguments);
  if (command.uses_lab) {
    app.add_option("--db", invocation.lab_file,
                   "The lab file (default: $LEADLINE_DB, else one in your XDG data folder)")
        ->type_name("PATH");
  }
  app.add_flag("--json", invocation.json, "Print one JSON value");
  app.require_subcommand(command.run == nullptr ? 1 : 0, 1);
  for (const Command& subcommand : command.subcommands) add_command(app, subcommand, invocation, chosen);
}

std::string usage_problem(const CLI::App& app, const CLI::ParseError& error, const std::vector<Command>& all,
                          const Command* chosen) {
  if (chosen != nullptr || app.remaining().empty()) {
    const auto used = app.get_subcommands();
    return fmt::format("{}; see `leadline {}--help`.", error.what(),
                       used.empty() ? "" : used.front()->get_name() + " ");
  }
  std::vector<std::string_view> names(all.size());
  std::ranges::transform(all, names.begin(), &Command::name);
  return fmt::format("There is no command \"{}\"; {}", app.remaining().front(),
                     suggest(app.remaining().front(), names));
}

int run(int argc, char** argv, Invocation& invocation) {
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

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; }, '?');
  return text;
}

void Invocation::print(const Json& value, const std::string& text) const {
  fmt::print("{}{}", json ? json_text(value) : printable(text), !json && text.ends_with('\n') ? "" : "\n");
}

}  // namespace leadline::cli

int main(int argc, char** argv) try {
  using namespace leadline;
  cli::Invocation invocation;
  try {
    // A closed pipe and a file size limit then fail the write, which can be reported.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    spdlog::set_default_logger(spdlog::stderr_logger_mt("leadline"));
    spdlog::set_pattern("%Y-%m-%d %T %l: %v");
    return cli::run(argc, argv, invocation);
  } catch (const std::exception& error) {
    const Refusal refusal = Refusal::from(error);
    if (std::count(argv, argv + argc, std::string_view("--json")) > 0)
      std::puts(json_text(error_json(refusal)).c_str());
    std::fprintf(stderr, "leadline: %s\n", cli::printable(refusal.what()).c_str());
    return refusal.status < 500 ? cli::kBadInput : cli::kFailed;
  }
} catch (...) {
  return leadline::cli::kFailed;
}

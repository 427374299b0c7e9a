// The man page, the shell's completion and the OpenAPI description, made from the declarations so that they cannot go
// stale.
#include <fmt/format.h>

#include "orchestrator/api/routes.hpp"
#include "orchestrator/api/version.hpp"
#include "orchestrator/cli/command.hpp"

namespace leadline::cli {
namespace {

/// Calls `visit` with each command and subcommand, and all the words that name it.
void for_each_command(const std::vector<Command>& commands, const std::string& prefix,
                      const std::function<void(const std::string&, const Command&)>& visit) {
  for (const Command& command : commands) {
    visit(prefix + command.name, command);
    for_each_command(command.subcommands, prefix + command.name + " ", visit);
  }
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    if (letter == '-' || letter == '\\') escaped += '\\';
    escaped += letter == '\\' ? 'e' : letter;
  }
  return escaped;
}

std::string manual_section(const std::string& name, const Command& command) {
  std::string usage, options;
  for (const Option& option : command.options) {
    const bool positional = !option.name.starts_with('-');
    const char* value = option.is_list ? "..." : "";
    const std::string form =
        fmt::format("{}{}{}", option.name, positional || option.value_name.empty() ? "" : " VALUE", value);
    if (positional || option.required) usage += option.required ? " " + form : " [" + form + "]";
    options += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(form), roff(option.help));
  }
  const std::string example = command.example.empty() ? "" : fmt::format(".PP\n.EX\n{}\n.EE\n", roff(command.example));
  return fmt::format(".SS leadline {}\n{}.\n{}{}", roff(name + usage), roff(command.summary), options, example);
}

std::string manual_page() {
  std::string sections;
  for_each_command(commands(), "",
                   [&](const auto& name, const auto& command) { sections += manual_section(name, command); });
  return fmt::format(R"(.\" -*- coding: UTF-8 -*-
.TH LEADLINE 1 "" "Leadline {}"
.SH NAME
leadline, leadline\-station \- pick the measurement or label that teaches a model most
.SH SYNOPSIS
\fBleadline\fR \fICOMMAND\fR [\fB\-\-db\fR \fIFILE\fR] [\fB\-\-json\fR] [\fIARGUMENT\fR...]
.br
\fBleadline\-station\fR [\fB\-\-db\fR \fIFILE\fR | \fB\-\-url\fR \fIURL\fR] [\fB\-\-study\fR \fINAME\fR]
.SH DESCRIPTION
Leadline calibrates depth cameras and runs labeling campaigns with as few samples as it can.
Studies live in a lab file, which \fB\-\-db\fR names.
With \fB\-\-json\fR a command prints one JSON value and nothing else on standard output.
\fBleadline\-station\fR is the window.
.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B LEADLINE_DB
The lab file. Without it, \fIleadline/lab.db\fR in the XDG data folder.
.TP
.B LEADLINE_TOKEN
The service's token.
.SH EXIT STATUS
0 done, 1 a gate or tolerance not met, 2 bad input, 3 any other failure.
.SH FILES
Below the installation's prefix, the manual is in \fIshare/doc/leadline\fR and the examples in \fIshare/leadline\fR.
)",
                     version(), sections);
}

std::string completion_case(const std::string& name, const Command& command) {
  std::string subcommands, options = command.uses_lab ? "--db --json --help" : "--json --help";
  for (const Command& subcommand : command.subcommands) subcommands += subcommand.name + " ";
  for (const Option& option : command.options) {
    if (option.name.starts_with('-')) options += " " + option.name;
  }
  return fmt::format("    '{} '*) words='{}' options='{}' ;;\n", name, subcommands, options);
}

std::string completion_script() {
  const std::vector<Command> all = commands();
  std::string names, cases;
  for (const Command& command : all) names += command.name + " ";
  // Last first, so that a subcommand's pattern comes before its parent's.
  for_each_command(all, "",
                   [&](const auto& name, const auto& command) { cases.insert(0, completion_case(name, command)); });
  return fmt::format(R"sh(_leadline() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} words='{}' options='--help --version' before="${{COMP_WORDS[*]:1:COMP_CWORD-1}} "
  case $before in
{}  esac
  ((COMP_CWORD <= 2)) || words=
  [[ $typed != -* ]] || words=$options
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}}
complete -o default -F _leadline leadline
)sh",
                     names, cases);
}

struct PrintedText {
  std::string text;
};

Command printer(const char* name, const char* summary, const char* example, std::string (*make)()) {
  return {.name = name,
          .summary = summary,
          .example = example,
          .uses_lab = false,
          .run = [make](const Invocation& invocation) {
            const PrintedText printed{make()};
            invocation.print(split_lines(printed.text), printed);
            return kDone;
          }};
}

}  // namespace

std::vector<Command> manual_commands() {
  return {printer("manual", "Print the man page", "leadline manual | man -l -", manual_page),
          printer("completion", "Print the script that completes commands and options in bash",
                  "source <(leadline completion)", completion_script),
          {.name = "openapi",
           .summary = "Print the OpenAPI description of the HTTP service",
           .uses_lab = false,
           .run = [](const Invocation&) {
             show(split_lines(api::openapi_text()));
             return kDone;
           }}};
}

}  // namespace leadline::cli

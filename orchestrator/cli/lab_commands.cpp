// The lab file as a whole: serving it, its tokens and its backups.
#include <spdlog/spdlog.h>

#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/checks.hpp"
#include "orchestrator/service/lab_access.hpp"

namespace leadline::cli {
namespace {

constexpr std::uint16_t kDefaultPort = 8347;
constexpr int kIdleSecondsBeforeExit = 5;

ExitStatus serve(const Invocation& invocation) {
  const Fields arguments(invocation.arguments, "", {"port", "listen", "allow_host", "exit_when_idle"});
  const ServiceOptions options{.listen = arguments.text("listen", ServiceOptions().listen),
                               .port = static_cast<std::uint16_t>(arguments.whole("port", 0, 65'535, kDefaultPort)),
                               .allowed_hosts = arguments.names("allow_host"),
                               .exits_when_idle = arguments.flag("exit_when_idle")};
  LabAccess lab({.file = invocation.lab_file, .create = true, .serve = options});
  if (lab.service() == nullptr) {
    throw std::runtime_error(fmt::format("{} is already served at {}.", invocation.lab_file.string(),
                                         find_service(invocation.lab_file).value_or(Address{"another port"}).url));
  }
  catch_interrupts();
  const std::string& url = lab.service()->url();
  invocation.print({{"url", url}}, fmt::format("Serving {} at {}.", invocation.lab_file.string(), url));
  std::fflush(stdout);
  for (int idle_s = 0; idle_s < kIdleSecondsBeforeExit && wait_seconds(1);) {
    idle_s = options.exits_when_idle && lab.service()->idle() ? idle_s + 1 : 0;
  }
  spdlog::info("Stopping.");
  return kDone;
}

ExitStatus add_token(const Invocation& invocation) {
  const Json body = {{"name", invocation.arguments["name"]},
                     {"role", invocation.arguments.contains("robot") ? "robot" : "labeler"}};
  const Json reply = LabAccess({invocation.lab_file}).post("tokens", body);
  invocation.print(reply, reply["token"]);
  return kDone;
}

ExitStatus list_tokens(const Invocation& invocation) {
  const Json reply = LabAccess({invocation.lab_file}).get("tokens");
  summary::Table table{{{"name"}, {"role"}, {"created"}}};
  for (const Json& token : reply["tokens"]) table.rows.push_back({token["name"], token["role"], token["created_at"]});
  invocation.print(reply, table_text(table));
  return kDone;
}

ExitStatus revoke_token(const Invocation& invocation) {
  const Json reply = LabAccess({invocation.lab_file}).post("revoke", invocation.arguments);
  invocation.print(reply, fmt::format("Revoked the token of {}.", reply["name"].get<std::string>()));
  return kDone;
}

ExitStatus back_up(const Invocation& invocation) {
  const std::string path = std::filesystem::absolute(invocation.arguments["file"].get<std::string>());
  Json reply;
  {
    const Progress progress("Copying");
    reply = LabAccess({invocation.lab_file}).post("backup", {{"path", path}});
  }
  invocation.print(reply, fmt::format("Wrote {}.", path));
  return kDone;
}

}  // namespace

std::vector<Command> lab_commands() {
  const Option holder{"NAME", Value::kText, "The labeler or robot", true};
  return {{.name = "serve",
           .summary = "Serve the lab file over HTTP, and keep its schedules",
           .options = {{"--port", Value::kWhole, fmt::format("0 picks a free one (default: {})", kDefaultPort)},
                       {"--listen", Value::kText, "The address to listen on (default: 127.0.0.1, this machine alone)"},
                       {"--allow-host", Value::kTexts, "Further names by which clients reach this machine"},
                       {"--exit-when-idle", Value::kFlag, "End once no client and no schedule needs the service"}},
           .run = serve},
          {.name = "token",
           .summary = "Issue, list and revoke the tokens of labelers and robots",
           .example = "leadline token add labeler-1",
           .subcommands =
               {{.name = "add",
                 .summary = "Issue a token, which is shown this once",
                 .options = {holder, {"--robot", Value::kFlag, "The holder is a robot"}},
                 .run = add_token},
                {.name = "list", .summary = "List who holds a token", .run = list_tokens},
                {.name = "revoke", .summary = "Revoke a token at once", .options = {holder}, .run = revoke_token}}},
          {.name = "backup",
           .summary = "Copy the lab file safely, even while it is in use",
           .options = {{"FILE", Value::kPath, "The new file", true}},
           .run = back_up}};
}

}  // namespace leadline::cli

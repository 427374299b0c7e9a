#pragma once

#include <csignal>
#include <optional>
#include <stdexcept>

#include "orchestrator/service/client.hpp"
#include "tests/orchestrator/test_lab.hpp"
#include "tests/support/process.hpp"

namespace leadline::test {

/// `leadline serve` as a process of its own, on a new lab file.
class ServedLab {
 public:
  ServedLab() { start(); }

  /// Kills the service first, if it is running.
  void start() {
    process.emplace(leadline({"serve", "--db", file, "--port", "0", "--json"}));
    if (!eventually([&] { return process->out().ends_with('\n'); })) throw std::runtime_error("No service started.");
    address = find_service(file).value();
    client.emplace(address);
  }

  /// Issues a labeler's token.
  Address address_for(const std::string& labeler) {
    return {address.url, client->call(api::IssueToken{labeler}).token};
  }

  /// Runs a command on the lab file.
  Finished command(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--db", file});
    return run(leadline(std::move(arguments)));
  }

  int stop(int signal = SIGTERM) {
    process->signal(signal);
    return process->wait().status;
  }

  TempFolder folder;
  std::string file = folder / "lab.db";
  std::optional<Process> process;
  Address address;
  std::optional<Scripted<Client>> client;
};

}  // namespace leadline::test

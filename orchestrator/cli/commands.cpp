#include <algorithm>

#include "orchestrator/cli/command.hpp"

namespace leadline::cli {

std::vector<Command> study_commands();
std::vector<Command> run_commands();
std::vector<Command> step_commands();
std::vector<Command> result_commands();
std::vector<Command> assess_commands();
std::vector<Command> match_commands();
std::vector<Command> simulation_commands();
std::vector<Command> camera_commands();
std::vector<Command> correct_commands();
std::vector<Command> lab_commands();
std::vector<Command> manual_commands();

std::vector<Command> commands() {
  std::vector<Command> all;
  for (const auto group : {
           study_commands,
           run_commands,
           step_commands,
           result_commands,
           assess_commands,
           match_commands,
           simulation_commands,
           camera_commands,
           correct_commands,
           lab_commands,
           manual_commands,
       }) {
    std::ranges::move(group(), std::back_inserter(all));
  }
  return all;
}

}  // namespace leadline::cli

#include "orchestrator/cli/study_text.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include "orchestrator/present/summary/calibration.hpp"
#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline::cli {
namespace {

constexpr std::size_t kMaxNamesShown = 8;

std::string facts_text(const std::vector<summary::Fact>& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text += fmt::format("  {}: {}\n", name, value);
  return text;
}

std::string calibration_text(const Json& status) {
  std::string text = facts_text(summary::calibration_figures(status));
  if (status.contains("verdict")) text += fmt::format("  Verdict: {}\n", summary::plain_text(status, "verdict"));
  if (status.contains("remaining")) text += fmt::format("  Placements left: about {}\n", status["remaining"].dump());
  for (const std::string& warning : summary::calibration_warnings(status)) text += "  " + warning + "\n";
  return text;
}

std::string campaign_text(const Json& status) {
  std::string text = facts_text(summary::campaign_figures(status));
  if (status.contains("held_back")) text += fmt::format("  Held back as too poor: {}\n", status["held_back"].dump());
  const auto window_text = [](const Json& window) {
    return fmt::format("{} to {}, for {}", summary::time_text(window, "start"), summary::time_text(window, "end"),
                       summary::plain_text(window, "who"));
  };
  const Json& schedule = summary::part(status, "schedule");
  for (const Json& window : summary::part(schedule, "open"))
    text += fmt::format("  Open window: {}\n", window_text(window));
  if (schedule.contains("next")) text += fmt::format("  Next window: {}\n", window_text(schedule["next"]));
  if (status.contains("robot")) {
    const Json& robot = status["robot"];
    text += fmt::format("  Robot: {}. {}\n", summary::plain_text(robot, "state"), robot.value("reason", ""));
  }
  return text;
}

}  // namespace

std::string study_path(const Invocation& invocation, const std::string& operation) {
  const std::string name = invocation.arguments.at("name");
  if (name.find('/') != std::string::npos) {
    throw std::invalid_argument(
        fmt::format("\"{}\" is a path; give the study's name, which `leadline status` lists.", name));
  }
  return "studies/" + name + (operation.empty() ? "" : "/" + operation);
}

std::string ending_of(const std::filesystem::path& path) { return fold_case(path.extension().string()); }

std::string output_file(const Invocation& invocation, const std::string& key, std::string_view ending) {
  std::string file = invocation.arguments.value(key, "");
  if (file.empty()) return file;
  if (ending_of(file) != ending) throw std::invalid_argument(fmt::format("--{} must end in {}.", key, ending));
  for (const auto& [other, value] : invocation.arguments.items()) {
    std::error_code absent;
    if (other != key && value.is_string() && std::filesystem::equivalent(file, value.get<std::string>(), absent)) {
      throw std::invalid_argument(fmt::format("--{} would replace the input {}; choose another name.", key, file));
    }
  }
  return file;
}

Json body_of(const Invocation& invocation) {
  Json body = invocation.arguments;
  body.erase("name");
  if (const passwd* user = getpwuid(getuid())) body.emplace("by", user->pw_name);
  return body;
}

std::string status_text(const Json& status) {
  const std::string chains = status.contains("r_hat") ? fmt::format("  R-hat: {} (the chains agree under 1.1)\n",
                                                                    summary::number_text(status, "r_hat", 2))
                                                      : "";
  return fmt::format("{}: {}, {}.{}\n{}{}", summary::plain_text(status, "name"), summary::plain_text(status, "kind"),
                     summary::plain_text(status, "state"),
                     status.contains("reason") ? " " + summary::plain_text(status, "reason") : "",
                     status["kind"] == "calibration" ? calibration_text(status) : campaign_text(status), chains);
}

std::string request_text(const Json& request) {
  const std::string purpose =
      request["purpose"] == "learn" ? "" : fmt::format(" ({})", summary::plain_text(request, "purpose"));
  if (request.contains("item")) {
    return fmt::format("Request {}: label item {}{}", request["id"].dump(), summary::plain_text(request, "item"),
                       purpose);
  }
  return fmt::format("Request {}: place the board at {}{}", request["id"].dump(),
                     format_distance(request["distance_mm"]), purpose);
}

std::string columns_text(const Json& columns) {
  std::map<std::string, std::vector<std::string>> names_by_fate;
  for (const Json& column : columns) {
    const bool feature = column["role"] == "number" || column["role"] == "category";
    const std::string why = column.value("why", "");
    const std::string fate = feature ? "features" : column["role"].get<std::string>();
    const std::string name = column["name"];
    names_by_fate[why.empty() ? fate : fmt::format("{} ({})", fate, why)].push_back(name.empty() ? "(unnamed)" : name);
  }
  std::string text;
  for (auto& [fate, names] : names_by_fate) {
    const std::string more =
        names.size() > kMaxNamesShown ? fmt::format(" and {} more", names.size() - kMaxNamesShown) : "";
    names.resize(std::min(names.size(), kMaxNamesShown));
    text += fmt::format("  {}: {}{}\n", fate, fmt::join(names, ", "), more);
  }
  return text;
}

std::string table_text(const summary::Table& table) {
  std::vector<summary::Row> rows(1);
  for (const summary::Column& column : table.columns) rows.front().push_back(column.name);
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.columns.size());
  for (const summary::Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const summary::Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += table.columns[i].numeric ? fmt::format("{:>{}}  ", row[i], widths[i])
                                       : fmt::format("{:<{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace leadline::cli

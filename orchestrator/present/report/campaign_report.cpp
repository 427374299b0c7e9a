#include <nlohmann/json.hpp>

#include "orchestrator/present/report/page.hpp"
#include "orchestrator/present/report/study_reports.hpp"
#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline {
namespace {

using summary::part;
using summary::plain_text;
using summary::time_text;

void add_quality(report::Page& page, const Json& details) {
  page.heading("How good the model is");
  page.paragraph(summary::quality_note(details));
  const Json& quality = part(details, "quality");
  if (!quality.contains("accuracy")) return page.charts({summary::balance_chart(details)});
  const auto with_interval = [&](const std::string& key) {
    const auto figure = [&](const char* ending) { return summary::number_text(quality, (key + ending).c_str(), 3); };
    return fmt::format("{} (95% interval {} to {})", figure(""), figure("_lower"), figure("_upper"));
  };
  page.chart(summary::learning_chart(details), 280);
  page.charts({summary::reliability_chart(part(details, "reliability")), summary::balance_chart(details)});
  page.facts({{"Brier score", with_interval("brier")},
              {"Calibration error (10 bins)", with_interval("ece")},
              {"Log loss", summary::number_text(quality, "nll", 3) + " nats"}});
}

/// The outcomes other than labels that occurred.
std::vector<summary::Fact> outcome_facts(const Json& outcomes) {
  std::vector<summary::Fact> facts;
  for (const auto& [outcome, count] : outcomes.items()) {
    if (outcome != "answered" && count != 0) facts.push_back({summary::term(outcome), count.dump()});
  }
  return facts;
}

void add_last_window(report::Page& page, const Json& window) {
  page.heading("Latest work");
  page.paragraph(fmt::format("From {} to {}.", time_text(window, "start"), time_text(window, "end")));
  std::vector<summary::Fact> facts{{"Labels", plain_text(window, "labels")}};
  for (const auto& [name, count] : part(window, "labelers").items()) facts.push_back({"by " + name, count.dump()});
  std::ranges::copy(outcome_facts(part(window, "outcomes")), std::back_inserter(facts));
  page.facts(facts);
}

}  // namespace

std::string campaign_report(const Json& details) {
  report::Page page(plain_text(details, "name"), "Labeling campaign, as of " + time_text(details, "generated_at"));
  const std::string state = details.at("state");
  page.banner(state == "paused" ? report::Tone::kBad : report::Tone::kNeutral, summary::term(state),
              details.value("reason", "Started " + time_text(details, "created_at") + "."));
  if (const Json& robot = part(details, "robot"); part(robot, "state") == "waiting") {
    page.banner(report::Tone::kBad, plain_text(robot, "name") + " is waiting for a person", robot.value("reason", ""));
  }
  page.figures(summary::campaign_figures(details));
  if (details.contains("last_window")) add_last_window(page, details["last_window"]);
  add_quality(page, details);
  if (const summary::Table labelers = summary::labelers_table(details); !labelers.rows.empty()) {
    page.heading("Labelers");
    page.table(labelers);
  }
  if (const std::vector<summary::Fact> others = outcome_facts(part(details, "outcomes")); !others.empty()) {
    page.heading("Outcomes other than a label");
    page.facts(others);
  }
  if (const summary::Table windows = summary::schedule_table(details); !windows.rows.empty()) {
    page.heading("Schedule");
    page.table(windows);
  }
  return page.html();
}

}  // namespace leadline

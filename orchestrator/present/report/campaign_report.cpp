#include "orchestrator/api/reflection.hpp"
#include "orchestrator/present/report/page.hpp"
#include "orchestrator/present/report/study_reports.hpp"
#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/study.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline {
namespace {

void add_quality(report::Page& page, const api::LabelingDetails& details) {
  page.heading("How good the model is");
  page.paragraph(summary::quality_note(details.status));
  const std::optional<api::Quality>& quality = details.status.labeling.value().quality;
  if (!quality) return page.charts({summary::balance_chart(details)});
  const auto with_interval = [](double value, std::optional<double> lower, std::optional<double> upper) {
    return fmt::format("{:.3f}", value) +
           (lower && upper ? fmt::format(" (95% interval {:.3f} to {:.3f})", *lower, *upper) : "");
  };
  page.grid(summary::classes_grid(details.status));
  page.paragraph(
      "Recall is the share of a class's items that the model finds. Precision is how often it is right when it names "
      "that class. Always naming the commonest class would be as accurate as that class's share.");
  page.chart(summary::learning_chart(details), 280);
  page.charts({summary::reliability_chart(details.reliability), summary::balance_chart(details)});
  page.facts({{"Brier score", with_interval(quality->brier, quality->brier_lower, quality->brier_upper)},
              {"Calibration error (10 bins)", with_interval(quality->ece, quality->ece_lower, quality->ece_upper)},
              {"Log loss (nats)", with_interval(quality->nll, quality->nll_lower, quality->nll_upper)}});
}

/// Appends the outcomes other than labels that occurred.
std::vector<summary::Fact> with_outcomes(std::vector<summary::Fact> facts, const api::Counts& outcomes) {
  for (const auto& [name, count] : outcomes) {
    const api::Outcome outcome = api::value_named<api::Outcome>(name).value();
    if (outcome != api::Outcome::kAnswered && count > 0)
      facts.push_back({summary::term(outcome), std::to_string(count)});
  }
  return facts;
}

void add_last_window(report::Page& page, const api::WindowWork& window) {
  page.heading("Latest work");
  page.paragraph(fmt::format("From {} to {}.", summary::time_text(window.start), summary::time_text(window.end)));
  std::vector<summary::Fact> facts{{"Labels", std::to_string(window.labels)}};
  for (const auto& [name, count] : window.labelers) facts.push_back({"by " + name, std::to_string(count)});
  page.facts(with_outcomes(std::move(facts), window.outcomes));
}

}  // namespace

std::string campaign_report(const api::LabelingDetails& details, Time generated_at) {
  const api::Status& status = details.status;
  report::Page page(status.name, "Labeling campaign, as of " + summary::time_text(generated_at));
  page.banner({status.state == api::State::kPaused ? report::Tone::kBad : report::Tone::kNeutral,
               summary::term(status.state),
               status.reason.empty() ? "Started " + summary::time_text(status.created_at) + "." : status.reason});
  for (const summary::Banner& robot : summary::waiting_robots(status)) page.banner(robot);
  page.paragraph(summary::issue_text(status));
  page.figures(summary::campaign_figures(status));
  add_quality(page, details);
  add_last_window(page, details.last_window);
  page.section("Labelers", summary::labelers_grid(details.labelers));
  if (const std::vector<summary::Fact> others = with_outcomes({}, details.outcomes); !others.empty()) {
    page.heading("Outcomes other than a label");
    page.facts(others);
  }
  page.section("Schedule", summary::schedule_grid(status));
  page.section("Amendments", summary::amendments_grid(details.amendments));
  return page.html();
}

}  // namespace leadline

#include <cmath>

#include <nlohmann/json.hpp>

#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::summary {

std::vector<Fact> campaign_figures(const Json& details) {
  const Json& quality = part(details, "quality");
  const std::string interval = quality.contains("accuracy")
                                   ? fmt::format("{}–{}%", std::floor(100 * quality.value("accuracy_lower", 0.0)),
                                                 std::ceil(100 * quality.value("accuracy_upper", 1.0)))
                                   : kUnknown;
  return {{Wording::tr("Labels"), progress_text(details)},
          {Wording::tr("Items"), plain_text(details, "items")},
          {Wording::tr("Accuracy"), percent_text(quality, "accuracy")},
          {Wording::tr("Its 95% interval"), interval}};
}

std::string quality_note(const Json& details) {
  const Json& quality = part(details, "quality");
  if (!quality.contains("accuracy"))
    return Wording::tr("Accuracy is measured on uniformly drawn items, and none is labelled yet.");
  const std::string samples = plain_text(quality, "samples");
  return quality.at("source") == "held_out"
             ? Wording::tr("Measured on {} held-out items that the model never learns from.", samples)
             : Wording::tr("Measured on {} uniformly drawn items, each scored before the model saw it.", samples);
}

Table labelers_table(const Json& details) {
  Table table{{{Wording::tr("Labeler")},
               {Wording::tr("Labels"), true},
               {Wording::tr("Other outcomes"), true},
               {Wording::tr("Withdrawn"), true},
               {Wording::tr("Agreement"), true},
               {Wording::tr("Last answer"), true}}};
  for (const Json& labeler : part(details, "labelers")) {
    const std::string name = labeler.at("name");
    const std::string agreement =
        labeler.contains("agreement")
            ? Wording::tr("{} of {}", percent_text(labeler, "agreement"), plain_text(labeler, "compared"))
            : kUnknown;
    table.rows.push_back({part(labeler, "robot") == true ? Wording::tr("{} (robot)", name) : name,
                          plain_text(labeler, "labels"), plain_text(labeler, "other_outcomes"),
                          plain_text(labeler, "withdrawn"), agreement, time_text(labeler, "last_at")});
  }
  return table;
}

Table requests_table(const Json& details) {
  Table table{{{Wording::tr("Item")}, {Wording::tr("Lent to")}, {Wording::tr("Purpose")}, {Wording::tr("Until")}}};
  for (const Json& request : part(details, "requests")) {
    table.rows.push_back({plain_text(request, "item"), plain_text(request, "by"), term(plain_text(request, "purpose")),
                          time_text(request, "expires_at")});
  }
  return table;
}

Table schedule_table(const Json& details) {
  Table table{{{Wording::tr("Window")},
               {Wording::tr("For")},
               {Wording::tr("Opens")},
               {Wording::tr("Closes")},
               {Wording::tr("Labels"), true}}};
  const auto add = [&](const std::string& when, const Json& window) {
    const std::string used = std::to_string(window.value("used", 0));
    table.rows.push_back(
        {when, term(plain_text(window, "who")), time_text(window, "start"), time_text(window, "end"),
         window.contains("budget") ? Wording::tr("{} of {}", used, plain_text(window, "budget")) : used});
  };
  const Json& schedule = part(details, "schedule");
  for (const Json& window : part(schedule, "open")) add(Wording::tr("Open now"), window);
  if (schedule.contains("next")) add(Wording::tr("Next"), schedule["next"]);
  return table;
}

Table labels_table(const Json& samples) {
  Table table{{{Wording::tr("Sample")},
               {Wording::tr("Item")},
               {Wording::tr("Answer")},
               {Wording::tr("Purpose")},
               {Wording::tr("By")},
               {Wording::tr("When")},
               {Wording::tr("Note")}}};
  for (const Json& sample : samples) {
    table.rows.push_back({plain_text(sample, "sample"), plain_text(sample, "item"),
                          sample.contains("label") ? plain_text(sample, "label") : term(sample.at("outcome")),
                          term(plain_text(sample, "purpose")), plain_text(sample, "by"), time_text(sample, "at"),
                          part(sample, "withdrawn") == true ? Wording::tr("Withdrawn") : ""});
  }
  return table;
}

}  // namespace leadline::summary

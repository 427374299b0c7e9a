#pragma once

#include "orchestrator/present/chart/chart.hpp"
#include "orchestrator/api/json.hpp"
#include "orchestrator/present/summary/content.hpp"

// `details` is the reply of GET studies/NAME/details.
namespace leadline::summary {

chart::Chart learning_chart(const Json& details);

/// From a list of bins, each with `count`, `confidence` and `frequency`.
chart::Chart reliability_chart(const Json& bins);

chart::Chart balance_chart(const Json& details);

/// Probability, epistemic and aleatoric maps, from the body and the reply of POST studies/NAME/map.
std::vector<chart::Chart> map_charts(const Json& asked, const Json& map);

std::vector<Fact> campaign_figures(const Json& details);

/// Where the accuracy comes from, as a sentence.
std::string quality_note(const Json& details);

Table labelers_table(const Json& details);
Table requests_table(const Json& details);
Table schedule_table(const Json& details);

/// From a list of a labeling study's samples.
Table labels_table(const Json& samples);

}  // namespace leadline::summary

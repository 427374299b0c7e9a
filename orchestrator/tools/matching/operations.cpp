#include "orchestrator/tools/matching/operations.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/formats/table/csv_writer.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "planner/matching/evaluation.hpp"

namespace leadline {
namespace {

struct MatchWords {
  const char* verdict;
  const char* reason;
};

/// In the order of `MatchGrounds`.
constexpr std::array kMatchWords{
    MatchWords{"same", "Strangers seldom score this high."},
    MatchWords{"different", "Views of one identity seldom score this low."},
    MatchWords{"cannot tell", "The input is too poor to judge."},
    MatchWords{"cannot tell", "Two identities score alike."},
    MatchWords{"cannot tell", "A stranger or a known identity could score this."},
};

VectorTable read_for_training(const Table& table, const VectorColumns& columns) {
  VectorTable read = read_vectors(table, columns);
  const auto groups = planner::group_rows(read.views.identities);
  const auto pairable = std::ranges::count_if(groups, [](const auto& rows) { return rows.size() > 1; });
  if (pairable < planner::kFewestIdentities) {
    table.fail(
        fmt::format("column {} has {} identities with two or more rows, and holding some out takes {}; add "
                    "more, or name the right column with --identity.",
                    quote_cell(columns.identity), pairable, planner::kFewestIdentities));
  }
  return read;
}

Json describe_table(const VectorTable& read) {
  return {{"rows", read.views.size()},
          {"identities", read.identities.size()},
          {"identity", read.columns.identity},
          {"features", read.columns.features}};
}

Json describe_method(const planner::MethodFigures& figures) {
  Json json = {{"auc", figures.auc}};
  for (std::size_t k = 0; k < figures.true_accepts.size(); ++k) {
    json["true_accepts"].push_back(
        {{"false_accept_rate", planner::kFalseAcceptRates[k]}, {"rate", figures.true_accepts[k]}});
  }
  for (std::size_t k = 0; k < figures.errors.size(); ++k) {
    json["errors"].push_back({{"set_aside", planner::kSetAsideShares[k]}, {"equal_error", figures.errors[k]}});
  }
  if (figures.plain_score_auc) json["mutual_likelihood_auc"] = *figures.plain_score_auc;
  return json;
}

}  // namespace

Json train_on_table(const Table& table, const VectorColumns& columns, planner::MatchingMethod method,
                    std::uint64_t seed, MatcherFile& trained) {
  const VectorTable read = read_for_training(table, columns);
  trained = {read.columns, planner::train_matcher(read.views, method, seed)};
  std::vector<float> qualities = trained.matcher.encoder.qualities(read.views.matrix());
  std::ranges::sort(qualities);
  Json json = describe_table(read);
  json["method"] = planner::kMatchingMethodNames[static_cast<int>(method)];
  json["dimensions"] = trained.matcher.encoder.space.dimensions();
  json["median_quality"] = qualities[qualities.size() / 2];
  json["poor_rows"] = std::ranges::lower_bound(qualities, planner::kLeastQuality) - qualities.begin();
  return json;
}

Json evaluate_on_table(const Table& table, const VectorColumns& columns, std::uint64_t seed) {
  const VectorTable read = read_for_training(table, columns);
  const planner::MatchingEvaluation evaluation = planner::evaluate_matching(read.views, seed);
  Json json = describe_table(read);
  json["folds"] = evaluation.folds;
  for (const auto& figures : evaluation.methods) json["methods"][std::string(figures.name)] = describe_method(figures);
  return json;
}

Json query_tables(const MatcherFile& file, const Table& gallery, const Table& queries,
                  const planner::QueryOptions& options) {
  const VectorTable known = read_vectors(gallery, file.columns);
  const VectorTable asked = read_vectors(queries, {"", file.columns.features});
  if (known.views.width != file.columns.features.size() || asked.views.width != known.views.width) {
    gallery.fail("its column of identities is one of the matcher's features; name another with --identity.");
  }
  const planner::QueryAnswers answers =
      planner::query_gallery(file.matcher, known.views, asked.views.matrix(), options);
  Json rows = Json::array();
  for (const planner::QueryAnswer& answer : answers.rows) {
    Json best = Json::array();
    for (const auto& [identity, score, mutual_likelihood] : answer.best) {
      best.push_back(
          {{"identity", known.identities[identity]}, {"score", score}, {"mutual_likelihood", mutual_likelihood}});
    }
    const auto [verdict, reason] = kMatchWords[static_cast<int>(answer.grounds)];
    Json row = {{"id", asked.ids[rows.size()]}, {"verdict", verdict}, {"reason", reason}, {"quality", answer.quality}};
    row["best"] = std::move(best);
    rows.push_back(std::move(row));
  }
  Json reply = {{"identities", known.identities.size()},
                {"false_accept_rate", options.false_accept_rate},
                {"same_above", answers.same_above},
                {"different_below", answers.different_below}};
  reply["queries"] = std::move(rows);
  return reply;
}

std::string answers_csv(const Json& reply) {
  std::vector<std::string> columns{"id", "verdict", "reason", "quality"};
  for (std::size_t rank = 1; rank <= reply["queries"][0]["best"].size(); ++rank) {
    for (const char* name : {"identity", "score", "mutual_likelihood"})
      columns.push_back(fmt::format("{}_{}", name, rank));
  }
  CsvWriter csv(columns);
  for (const Json& query : reply["queries"]) {
    for (const char* key : {"id", "verdict", "reason"}) csv.text(query[key].get<std::string>());
    csv.number(query["quality"].get<float>());
    for (const Json& candidate : query["best"]) {
      csv.text(candidate["identity"].get<std::string>());
      csv.number(candidate["score"].get<float>()).number(candidate["mutual_likelihood"].get<float>());
    }
    csv.end_row();
  }
  return csv.take();
}

}  // namespace leadline

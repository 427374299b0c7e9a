#include "orchestrator/tools/matching/matching.hpp"

#include <algorithm>
#include <array>

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/core.h>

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

VectorsRead vectors_read(const VectorTable& read) {
  return {read.views.size(), read.identities.size(), read.columns.identity, read.columns.features};
}

}  // namespace

TrainedMatcher train_on_table(const Table& table, const VectorColumns& columns, planner::MatchingMethod method,
                              std::uint64_t seed) {
  const VectorTable read = read_for_training(table, columns);
  const planner::Matcher matcher = planner::train_matcher(read.views, method, seed);
  std::vector<float> qualities = matcher.encoder.qualities(read.views.matrix());
  const std::size_t poor =
      std::ranges::count_if(qualities, [](float quality) { return quality < planner::kLeastQuality; });
  return {{read.columns, matcher},
          {vectors_read(read), std::string(planner::kMatchingMethodNames[static_cast<int>(method)]),
           matcher.encoder.space.dimensions(), boost::math::statistics::median(qualities), poor}};
}

MethodComparison evaluate_on_table(const Table& table, const VectorColumns& columns, std::uint64_t seed) {
  const VectorTable read = read_for_training(table, columns);
  const planner::MatchingEvaluation evaluation = planner::evaluate_matching(read.views, seed);
  MethodComparison comparison{vectors_read(read), evaluation.folds};
  for (const planner::MethodFigures& figures : evaluation.methods) {
    MethodComparison::Method& method = comparison.methods[std::string(figures.name)];
    method = {.auc = figures.auc, .mutual_likelihood_auc = figures.plain_score_auc};
    for (const double rate : figures.true_accepts) {
      method.true_accepts.push_back({planner::kFalseAcceptRates[method.true_accepts.size()], rate});
    }
    for (const double error : figures.errors)
      method.errors.push_back({planner::kSetAsideShares[method.errors.size()], error});
  }
  return comparison;
}

Matches query_tables(const MatcherFile& file, const Table& gallery, const Table& queries,
                     const planner::QueryOptions& options) {
  const VectorTable known = read_vectors(gallery, file.columns);
  const VectorTable asked = read_vectors(queries, {"", file.columns.features});
  if (known.views.width != file.columns.features.size() || asked.views.width != known.views.width) {
    gallery.fail("its column of identities is one of the matcher's features; name another with --identity.");
  }
  const planner::QueryAnswers answers =
      planner::query_gallery(file.matcher, known.views, asked.views.matrix(), options);
  Matches matches{known.identities.size(), options.false_accept_rate, answers.same_above, answers.different_below};
  for (const planner::QueryAnswer& answer : answers.rows) {
    const auto [verdict, reason] = kMatchWords[static_cast<int>(answer.grounds)];
    matches.queries.push_back({asked.ids[matches.queries.size()], verdict, reason, answer.quality});
    for (const auto& [identity, score, mutual_likelihood] : answer.best) {
      matches.queries.back().best.push_back({known.identities[identity], score, mutual_likelihood});
    }
  }
  return matches;
}

std::string matches_csv(const Matches& matches) {
  std::vector<std::string> columns{"id", "verdict", "reason", "quality"};
  for (std::size_t rank = 1; rank <= matches.queries.front().best.size(); ++rank) {
    for (const char* name : {"identity", "score", "mutual_likelihood"})
      columns.push_back(fmt::format("{}_{}", name, rank));
  }
  CsvWriter csv(columns);
  for (const Matches::Query& query : matches.queries) {
    csv.text(query.id).text(query.verdict).text(query.reason).number(static_cast<float>(query.quality));
    for (const auto& [identity, score, mutual_likelihood] : query.best) {
      csv.text(identity).number(static_cast<float>(score)).number(static_cast<float>(mutual_likelihood));
    }
    csv.end_row();
  }
  return csv.take();
}

}  // namespace leadline

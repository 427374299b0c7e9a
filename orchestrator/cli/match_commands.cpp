// Whether two inputs show the same object, and whether that answer can be trusted.
#include <fmt/format.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "orchestrator/tools/matching/matching.hpp"
#include "planner/matching/evaluation.hpp"

namespace leadline::cli {
namespace {

struct TableFile {
  explicit TableFile(const Path& file) : bytes(read_file(file, kMaxTableBytes)), table(bytes, file) {}

  std::string bytes;
  Table table;
};

struct TrainingOptions {
  Path file;
  VectorColumns columns;
  std::int64_t seed = 1;

  std::vector<Option> options(std::vector<Option> more = {}) {
    more.insert(more.end(),
                {{"TABLE", file, "A vector and an identity in each row", kRequired},
                 {"--identity", columns.identity, "The column of identities (default: label)"},
                 {"--features", columns.features, "The vector's columns (default: every other column of numbers)"},
                 {"--seed", seed, "Default: 1"}});
    return more;
  }
};

std::string vectors_text(const VectorsRead& read) {
  return fmt::format(R"({} rows of {} identities in column "{}", with {} features ("{}" to "{}"))", read.rows,
                     read.identities, read.identity, read.features.size(), read.features.front(), read.features.back());
}

struct TrainCommand : TrainingOptions {
  Path output;
  std::string method = "pfe";

  Command describe() {
    return {"train", "Learn how far each input can be trusted",
            options({{"--output", output, "The matcher to write (.json)", kRequired},
                     {"--method", method, "pfe (the default), dul or dul_regression"}}),
            "leadline match train views.csv --output matcher.json", false};
  }

  void run(const Invocation& invocation) const {
    check_output("--output", output, ".json", {file});
    const auto [matcher, training] = with_progress(
        "Training", [&] { return train_on_table(TableFile(file).table, columns, matching_method(method), seed); });
    write_file(output, matcher_document(matcher).json + "\n");
    invocation.print({fmt::format("Trained {} on {}.", training.method, vectors_text(training.read)),
                      fmt::format("The median quality is {:.2f}, and {} rows are too poor to judge.",
                                  training.median_quality, training.poor_rows),
                      Written{output}.sentence()},
                     training, Written{output});
  }
};

Lines matches_text(const Matches& matches) {
  summary::Grid grid{{{"id"}, {"verdict"}, {"quality", true}, {"best identities (score)"}, {"reason"}}};
  for (const Matches::Query& query : matches.queries) {
    std::vector<std::string> best;
    best.reserve(query.best.size());
    for (const Matches::Candidate& one : query.best)
      best.push_back(fmt::format("{} ({:.1f})", one.identity, one.score));
    grid.rows.push_back({query.id, query.verdict, summary::number_text(query.quality, 2),
                         fmt::to_string(fmt::join(best, ", ")), query.reason});
  }
  return grid_text(grid) +
         Lines{fmt::format(
             "Among {} identities at a false-accept rate of {}, same is above {:.1f} and different below {:.1f}.",
             matches.identities, matches.false_accept_rate, matches.same_above, matches.different_below)};
}

struct QueryCommand {
  Path matcher, gallery, queries, output;
  planner::QueryOptions options;
  std::int64_t best = 3;
  std::string identity;

  Command describe() {
    return {"query",
            "Find each input's identity, or say that it is new or cannot be told",
            {{"MATCHER", matcher, "From `match train`", kRequired},
             {"GALLERY", gallery, "Views of the known identities", kRequired},
             {"QUERIES", queries, "The inputs to identify", kRequired},
             {"--false-accept-rate", options.false_accept_rate,
              "How often a stranger may be called the same (default: 0.01)"},
             {"--min-quality", options.least_quality, "Below this, an input is not judged (default: 0.3)"},
             {"--best", best, "How many identities to list (default: 3)"},
             {"--identity", identity, "The gallery's column of identities (default: as in training)"},
             {"--output", output, "Write the answers (.csv)"}},
            "leadline match query matcher.json gallery.csv queries.csv",
            false};
  }

  void run(const Invocation& invocation) {
    check_output("--output", output, ".csv", {matcher, gallery, queries});
    options.best = within("--best", best, 1, 100);
    MatcherFile file = load_matcher(matcher);
    if (!identity.empty()) file.columns.identity = identity;
    if (file.matcher.identity_pairs == 0) {
      say("This matcher does not say how many identities it learnt from, so its thresholds are cautious; train it "
          "again.");
    }
    const Matches matches = query_tables(file, TableFile(gallery).table, TableFile(queries).table, options);
    if (!output.empty()) write_file(output, matches_csv(matches));
    invocation.print(!output.empty() || invocation.json ? Lines{Written{output}.sentence()} : matches_text(matches),
                     matches);
  }
};

Lines evaluation_text(const MethodComparison& comparison) {
  summary::Grid accepts{{{"method"}, {"AUC", true}}};
  summary::Grid errors{{{"method"}}};
  for (const double rate : planner::kFalseAcceptRates)
    accepts.columns.push_back({fmt::format("at {:g}%", 100 * rate), true});
  for (const double share : planner::kSetAsideShares)
    errors.columns.push_back({fmt::format("{:g}%", 100 * share), true});
  for (const auto& [name, method] : comparison.methods) {
    accepts.rows.push_back({name, summary::number_text(method.auc, 3)});
    for (const auto& at : method.true_accepts) accepts.rows.back().push_back(summary::percent_text(at.rate));
    errors.rows.push_back({name});
    for (const auto& at : method.errors) errors.rows.back().push_back(summary::percent_text(at.equal_error));
  }
  return Lines{vectors_text(comparison.read) + ".",
               fmt::format("Each of {} folds scored identities that its training had not seen.", comparison.folds), "",
               "AUC, and true accepts at each false-accept rate"} +
         grid_text(accepts) + Lines{"", "Equal error rate, as the worst inputs are set aside"} + grid_text(errors);
}

struct EvaluateCommand : TrainingOptions {
  Command describe() {
    return {"evaluate", "Compare the methods with plain cosine, on identities held out from training", options(),
            "leadline match evaluate grasps.csv --identity object", false};
  }

  void run(const Invocation& invocation) const {
    const MethodComparison comparison =
        with_progress("Evaluating", [&] { return evaluate_on_table(TableFile(file).table, columns, seed); });
    invocation.print(evaluation_text(comparison), comparison);
  }
};

}  // namespace

std::vector<Command> match_commands() {
  return {{.name = "match",
           .summary = "Tell whether inputs show the same object, and how surely",
           .uses_lab = false,
           .subcommands = commands_of<TrainCommand, QueryCommand, EvaluateCommand>()}};
}

}  // namespace leadline::cli

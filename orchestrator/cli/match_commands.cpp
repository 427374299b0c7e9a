// Whether two inputs show the same object, and whether that answer can be trusted.
#include <fmt/format.h>

#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/tools/matching/operations.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "planner/matching/evaluation.hpp"

namespace leadline::cli {
namespace {

/// The table in the file that an argument names.
struct TableArgument {
  TableArgument(const Invocation& invocation, const char* key)
      : bytes(read_file(invocation.arguments[key].get<std::string>(), kMaxTableBytes)),
        table(bytes, invocation.arguments[key]) {}

  std::string bytes;
  Table table;
};

VectorColumns vector_columns(const Json& arguments) {
  return {arguments.value("identity", VectorColumns().identity),
          arguments.value("features", std::vector<std::string>())};
}

std::string vectors_text(const Json& reply) {
  return fmt::format("{} rows of {} identities in column {}, with {} features ({} to {})", reply["rows"].dump(),
                     reply["identities"].dump(), reply["identity"].dump(), reply["features"].size(),
                     reply["features"].front().dump(), reply["features"].back().dump());
}

ExitStatus match_train(const Invocation& invocation) {
  const Json& arguments = invocation.arguments;
  const std::string output = output_file(invocation, "output", ".json");
  const planner::MatchingMethod method = matching_method(arguments.value("method", "pfe"));
  Json reply;
  {
    const Progress progress("Training");
    MatcherFile trained;
    reply = train_on_table(TableArgument(invocation, "table").table, vector_columns(arguments), method,
                           arguments.value("seed", std::uint64_t{1}), trained);
    write_file(output, matcher_json(trained).dump() + "\n");
  }
  reply["output"] = output;
  invocation.print(
      reply, fmt::format("Trained {} on {}.\nThe median quality is {}, and {} rows are too poor to judge.\nWrote {}.",
                         reply["method"].get<std::string>(), vectors_text(reply),
                         summary::number_text(reply, "median_quality", 2), reply["poor_rows"].dump(), output));
  return kDone;
}

std::string answers_text(const Json& reply) {
  summary::Table table{{{"id"}, {"verdict"}, {"quality", true}, {"best identities (score)"}, {"reason"}}};
  for (const Json& query : reply["queries"]) {
    std::vector<std::string> best;
    for (const Json& candidate : query["best"]) {
      best.push_back(
          fmt::format("{} ({:.1f})", candidate["identity"].get<std::string>(), candidate["score"].get<double>()));
    }
    table.rows.push_back({query["id"], query["verdict"], summary::number_text(query, "quality", 2),
                          fmt::format("{}", fmt::join(best, ", ")), query["reason"]});
  }
  return table_text(table) +
         fmt::format("Among {} identities at a false-accept rate of {}, same is above {} and different below {}.",
                     reply["identities"].dump(), reply["false_accept_rate"].dump(),
                     summary::number_text(reply, "same_above", 1), summary::number_text(reply, "different_below", 1));
}

ExitStatus match_query(const Invocation& invocation) {
  const Json& arguments = invocation.arguments;
  const std::string output = output_file(invocation, "output", ".csv");
  const auto best = arguments.value("best", std::int64_t{3});
  if (best < 1 || best > 100) throw std::invalid_argument("--best must be from 1 to 100.");
  planner::QueryOptions options;
  options = {arguments.value("false_accept_rate", options.false_accept_rate),
             arguments.value("min_quality", options.least_quality), static_cast<std::size_t>(best)};
  MatcherFile file = load_matcher(arguments["matcher"].get<std::string>());
  file.columns.identity = arguments.value("identity", file.columns.identity);
  const Json reply = query_tables(file, TableArgument(invocation, "gallery").table,
                                  TableArgument(invocation, "queries").table, options);
  if (!output.empty()) write_file(output, answers_csv(reply));
  invocation.print(reply, !output.empty() || invocation.json ? fmt::format("Wrote {}.", output) : answers_text(reply));
  return kDone;
}

std::string evaluation_text(const Json& reply) {
  summary::Table accepts{{{"method"}, {"AUC", true}}};
  summary::Table errors{{{"method"}}};
  for (const double rate : planner::kFalseAcceptRates)
    accepts.columns.push_back({fmt::format("at {:g}%", 100 * rate), true});
  for (const double share : planner::kSetAsideShares)
    errors.columns.push_back({fmt::format("{:g}%", 100 * share), true});
  for (const char* name : {"cosine", "cosine_centred", "pfe", "dul", "dul_regression"}) {
    const Json& method = reply["methods"][name];
    accepts.rows.push_back({name, summary::number_text(method, "auc", 3)});
    for (const Json& at : method["true_accepts"]) accepts.rows.back().push_back(summary::percent_text(at, "rate"));
    errors.rows.push_back({name});
    for (const Json& at : method["errors"]) errors.rows.back().push_back(summary::percent_text(at, "equal_error"));
  }
  return fmt::format(
      "{}.\nEach of {} folds scored identities that its training had not seen.\n\nAUC, and true accepts at each "
      "false-accept rate\n{}\nEqual error rate, as the worst inputs are set aside\n{}",
      vectors_text(reply), reply["folds"].dump(), table_text(accepts), table_text(errors));
}

ExitStatus match_evaluate(const Invocation& invocation) {
  Json reply;
  {
    const Progress progress("Evaluating");
    reply = evaluate_on_table(TableArgument(invocation, "table").table, vector_columns(invocation.arguments),
                              invocation.arguments.value("seed", std::uint64_t{1}));
  }
  invocation.print(reply, evaluation_text(reply));
  return kDone;
}

}  // namespace

std::vector<Command> match_commands() {
  const Option table{"TABLE", Value::kPath, "A vector and an identity in each row", true};
  const Option identity{"--identity", Value::kText, "The column of identities (default: label)"};
  const Option features{"--features", Value::kTexts, "The vector's columns (default: every other column of numbers)"};
  const Option seed{"--seed", Value::kWhole, "Default: 1"};
  const Command train{.name = "train",
                      .summary = "Learn how far each input can be trusted",
                      .options = {table,
                                  {"--output", Value::kPath, "The matcher to write (.json)", true},
                                  {"--method", Value::kText, "pfe (the default), dul or dul_regression"},
                                  identity,
                                  features,
                                  seed},
                      .run = match_train,
                      .uses_lab = false,
                      .example = "leadline match train views.csv --output matcher.json"};
  const Command query{
      .name = "query",
      .summary = "Find each input's identity, or say that it is new or cannot be told",
      .options = {{"MATCHER", Value::kPath, "From `match train`", true},
                  {"GALLERY", Value::kPath, "Views of the known identities", true},
                  {"QUERIES", Value::kPath, "The inputs to identify", true},
                  {"--false-accept-rate", Value::kNumber,
                   "How often a stranger may be called the same (default: 0.01)"},
                  {"--min-quality", Value::kNumber, "Below this, an input is not judged (default: 0.3)"},
                  {"--best", Value::kWhole, "How many identities to list (default: 3)"},
                  {"--identity", Value::kText, "The gallery's column of identities (default: as in training)"},
                  {"--output", Value::kPath, "Write the answers (.csv)"}},
      .run = match_query,
      .uses_lab = false,
      .example = "leadline match query matcher.json gallery.csv queries.csv"};
  const Command evaluate{.name = "evaluate",
                         .summary = "Compare the methods with plain cosine, on identities held out from training",
                         .options = {table, identity, features, seed},
                         .run = match_evaluate,
                         .uses_lab = false,
                         .example = "leadline match evaluate grasps.csv --identity object"};
  return {{.name = "match",
           .summary = "Tell whether inputs show the same object, and how surely",
           .uses_lab = false,
           .subcommands = {train, query, evaluate}}};
}

}  // namespace leadline::cli

#include <stdexcept>

#include <fmt/core.h>

#include "orchestrator/formats/vector_table.hpp"
#include "planner/matching/encoder.hpp"
#include "planner/matching/evaluation.hpp"
#include "tests/benchmarks/benchmark.hpp"
#include "tests/support/identities.hpp"
#include "tests/support/process.hpp"

namespace leadline::bench {
namespace {

void time_trust_command(Stopwatch& watch, int runs, const std::vector<std::string>& arguments) {
  watch.time(runs, [&] {
    const test::Finished finished = test::run(test::leadline(arguments));
    if (finished.status != 0) throw std::runtime_error(finished.err);
  });
}

template <int kRows>
void time_assess_command(Stopwatch& watch) {
  planner::Random random(1);
  std::string csv = "probability,label\n";
  for (int row = 0; row < kRows; ++row) {
    const double probability = random.uniform();
    csv += fmt::format("{:.6f},{:d}\n", probability, random.chance(0.1 + 0.8 * probability));
  }
  const test::TempFolder folder;
  time_trust_command(watch, 5, {"assess", folder.write("table.csv", csv), "--json"});
}

void time_match_train(Stopwatch& watch) {
  const test::TempFolder folder;
  const auto table = folder.write("views.csv", test::views_csv(test::gaussian_identities(1000, 10, 128, 1)));
  time_trust_command(watch, 3, {"match", "train", table, "--output", folder / "matcher.json"});
}

void time_match_query(Stopwatch& watch) {
  const test::TempFolder folder;
  const auto gallery = folder.write("gallery.csv", test::views_csv(test::gaussian_identities(1000, 3, 128, 1)));
  const auto queries = folder.write("queries.csv", test::views_csv(test::gaussian_identities(1000, 1, 128, 1)));
  time_trust_command(watch, 1, {"match", "train", gallery, "--output", folder / "matcher.json"});
  time_trust_command(watch, 3, {"match", "query", folder / "matcher.json", gallery, queries, "--json"});
}

/// The mean quality of identities that training did not see, under more and more noise.
std::string quality_by_noise(const planner::IdentityViews& clean, planner::MatchingMethod method) {
  std::string text = "; quality at noise 0, 0.5, 1, 2:";
  for (const double quality : test::held_out_qualities(clean, method)) text += fmt::format(" {:.2f}", quality);
  return text;
}

/// Times an evaluation on real data, and prints its figures.
void time_real_matching(Stopwatch& watch, const std::string& name, const char* identity, bool degrade) {
  if (!test::has_real_data()) return;
  const auto path = test::real_data("pools/" + name + ".csv");
  const std::string bytes = test::read_file(path);
  const planner::IdentityViews clean = read_vectors(Table(bytes, name), {identity}).views;
  const planner::IdentityViews views = degrade ? test::half_degraded(clean) : clean;
  planner::MatchingEvaluation evaluation;
  watch.time(1, [&] { evaluation = planner::evaluate_matching(views, 1); });
  int method = 0;
  for (const planner::MethodFigures& figures : evaluation.methods) {
    watch.remark += fmt::format("\n    {}: AUC {:.3f}, accepts at 1% {:.3f}, equal error {:.3f}", figures.name,
                                figures.auc, figures.true_accepts[1], figures.errors.front());
    if (!figures.plain_score_auc || !degrade) continue;
    watch.remark +=
        fmt::format(" ({:.3f} without the worse half), plain score's AUC {:.3f}{}", figures.errors.back(),
                    *figures.plain_score_auc, quality_by_noise(clean, static_cast<planner::MatchingMethod>(method++)));
  }
}

const Row assess_small("cli/assess/1000-rows", time_assess_command<1000>);
const Row assess_large("cli/assess/1M-rows", time_assess_command<1'000'000>);
const Row match_train("cli/match-train/10000x128", time_match_train);
const Row match_query("cli/match-query/1000x1000x128", time_match_query);
const Row biotac_clean("library/match-evaluate/biotac-clean",
                       [](Stopwatch& watch) { time_real_matching(watch, "biotac", "object", false); });
const Row biotac_degraded("library/match-evaluate/biotac-degraded",
                          [](Stopwatch& watch) { time_real_matching(watch, "biotac", "object", true); });
const Row digits_clean("library/match-evaluate/digits-clean",
                       [](Stopwatch& watch) { time_real_matching(watch, "digits", "label", false); });
const Row digits_degraded("library/match-evaluate/digits-degraded",
                          [](Stopwatch& watch) { time_real_matching(watch, "digits", "label", true); });

}  // namespace
}  // namespace leadline::bench

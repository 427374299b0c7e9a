// The labeling planner's kernels, and a campaign's step through the library and the service.
#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/information.hpp"
#include "planner/labeling/trainer.hpp"
#include "planner/numeric/parallel.hpp"
#include "tests/benchmarks/benchmark.hpp"
#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/test_lab.hpp"
#include "tests/support/pools.hpp"

namespace leadline::bench {
namespace {

/// Twenty members, two classes.
planner::Beliefs random_beliefs(std::size_t rows, std::uint64_t seed) {
  planner::Random random(seed);
  planner::Beliefs beliefs(20, 2, rows);
  for (float& value : beliefs.values) value = static_cast<float>(random.uniform(1e-3, 1));
  planner::normalise(beliefs);
  return beliefs;
}

void time_bald(Stopwatch& watch) {
  std::vector<planner::Beliefs> blocks(500);
  for (std::size_t block = 0; block < blocks.size(); ++block) blocks[block] = random_beliefs(2000, block);
  std::vector<planner::EntropySplit> scores(blocks.size());
  watch.time(15, [&] {
    planner::parallel_for(blocks.size(),
                          [&](std::size_t block) { scores[block] = planner::split_entropy(blocks[block]); });
  });
}

void time_batch_bald(Stopwatch& watch) {
  const planner::Beliefs beliefs = random_beliefs(10'000, 1);
  watch.time(15, [&] {
    planner::BatchInformation batch(beliefs.members, planner::Random(1));
    std::vector<std::size_t> picks;
    while (picks.size() < 10) {
      std::vector<float> gains = batch.gains(beliefs);
      for (const std::size_t pick : picks) gains[pick] = -1;
      picks.push_back(std::ranges::max_element(gains) - gains.begin());
      batch.add(beliefs, picks.back());
    }
  });
}

void time_epig(Stopwatch& watch) {
  const planner::Beliefs beliefs = random_beliefs(10'000, 1);
  const planner::Beliefs targets = random_beliefs(1000, 2);
  watch.time(15, [&] { planner::predictive_information(beliefs, targets); });
}

test::MadeUpPool twisted_pool(std::size_t items) { return {items, 16, planner::Random(1), test::twisted_label}; }

enum class Work { kStep, kFullFit, kRestart, kPredict };

template <std::size_t kItems, std::size_t kLabels>
void time_learner(Stopwatch& watch, Work work) {
  const test::MadeUpPool pool = twisted_pool(kItems);
  test::AnsweredLearner campaign({}, pool);
  campaign.tell_first(work == Work::kFullFit ? planner::last_full_fit(kLabels * 11 / 10) : kLabels);
  if (work == Work::kStep || work == Work::kPredict) campaign.run(1, 1);
  if (work == Work::kStep) return watch.time(15, [&] { campaign.run(1, 1); });
  if (work == Work::kPredict) return watch.time(5, [&] { campaign.learner.predict(pool.features); });
  watch.time(3, [&] {
    for (const planner::ItemLabel label : campaign.told) campaign.learner.remove_label(label.item);
    for (const planner::ItemLabel label : campaign.told) campaign.learner.add_label(label);
    campaign.learner.pick(campaign.request(1));
  });
  watch.remark = fmt::format("{} labels", campaign.told.size());
}

std::string pool_table(const test::MadeUpPool& pool, std::size_t labelled) {
  std::string table = "id,label";
  for (std::size_t column = 0; column < pool.width; ++column) table += fmt::format(",x{}", column);
  for (std::size_t item = 0; item < pool.labels.size(); ++item) {
    fmt::format_to(std::back_inserter(table), "\n{},{},{:.4f}", item,
                   item < labelled ? std::to_string(pool.labels[item]) : "", fmt::join(pool.rows()[item], ","));
  }
  return table;
}

template <std::size_t kItems, std::size_t kLabels>
void labeling_step_over_http(Stopwatch& watch) {
  test::ServedLab served;
  const test::MadeUpPool pool = twisted_pool(kItems);
  served.client->post("studies",
                      {{"name", "s"}, {"kind", "labeling"}, {"labels", {{"classes", Json::array({"0", "1"})}}}});
  served.client->call({"POST", "studies/s/items", {}, pool_table(pool, kLabels), "text/csv"});
  watch.time(15, [&] {
    const Json request = served.client->post("studies/s/ask")["requests"][0];
    const int label = pool.labels[std::stoul(request["item"].get<std::string>())];
    served.client->post("studies/s/tell", {{"request", request["id"]}, {"label", std::to_string(label)}});
  });
  served.stop();
}

const std::array kLabelingRows = {
    Row("library/bald/1m-candidates", time_bald),
    Row("library/batchbald/10-of-10k", time_batch_bald),
    Row("library/epig/10k-by-1k", time_epig),
    Row("library/labeling-step/100k-items-300-labels",
        [](Stopwatch& watch) { time_learner<100'000, 300>(watch, Work::kStep); }),
    Row("library/labeling-step/1m-items-10k-labels",
        [](Stopwatch& watch) { time_learner<1'000'000, 10'000>(watch, Work::kStep); }),
    Row("library/labeling-full-fit/300-labels",
        [](Stopwatch& watch) { time_learner<100'000, 300>(watch, Work::kFullFit); }),
    Row("library/labeling-full-fit/10k-labels",
        [](Stopwatch& watch) { time_learner<1'000'000, 10'000>(watch, Work::kFullFit); }),
    Row("library/labeling-full-fit/100k-labels",
        [](Stopwatch& watch) { time_learner<1'000'000, 100'000>(watch, Work::kFullFit); }),
    Row("library/labeling-restart/10k-labels",
        [](Stopwatch& watch) { time_learner<1'000'000, 10'000>(watch, Work::kRestart); }),
    Row("library/labeling-predict/100k-rows",
        [](Stopwatch& watch) { time_learner<100'000, 300>(watch, Work::kPredict); }),
    Row("http/labeling-step/100k-items-300-labels", labeling_step_over_http<100'000, 300>),
    Row("http/labeling-step/1m-items-10k-labels", labeling_step_over_http<1'000'000, 10'000>),
};

}  // namespace
}  // namespace leadline::bench

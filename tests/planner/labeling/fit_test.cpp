// What a learner keeps: exported fits, checkpoints, and nothing of a withdrawn label.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>

#include <catch2/catch.hpp>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/label_history.hpp"
#include "planner/labeling/learner.hpp"
#include "planner/labeling/trainer.hpp"
#include "planner/labeling/workload.hpp"
#include "planner/numeric/archive.hpp"
#include "planner/numeric/parallel.hpp"
#include "tests/support/pools.hpp"

namespace leadline::planner {
namespace {

using test::AnsweredLearner;
using test::MadeUpPool;
using test::twisted_label;

std::span<const float> probe_rows(const MadeUpPool& pool) { return pool.rows().slice(0, 200).values(); }

/// The picks, their scores and some probabilities.
std::vector<double> answers_of(Learner& learner, const MadeUpPool& pool) {
  const std::vector<float> probabilities = learner.probabilities(probe_rows(pool));
  std::vector<double> answers(probabilities.begin(), probabilities.end());
  for (const ItemPick& pick : learner.pick({.count = 3, .available = [](std::size_t item) { return item % 2 == 0; }})) {
    answers.insert(answers.end(), {static_cast<double>(pick.item), pick.score});
  }
  return answers;
}

double widest_gap(const std::vector<float>& some, const std::vector<float>& others) {
  double widest = 0;
  for (std::size_t i = 0; i < some.size(); ++i) widest = std::max<double>(widest, std::abs(some[i] - others.at(i)));
  return widest;
}

int halves_label(std::span<float> x, Random& /*random*/) { return x[0] > 0; }

/// `bytes` with a checksum that suits them again.
std::string resealed(std::string bytes) {
  const std::size_t size = bytes.size() - sizeof(std::uint64_t);
  const std::uint64_t sum = checksum(std::string_view(bytes).substr(0, size));
  std::memcpy(&bytes[size], &sum, sizeof sum);
  return bytes;
}

}  // namespace

TEST_CASE("every kind of model predicts from its exported fit, and not from its labels or its seed") {
  const std::string model(GENERATE(from_range(labeling_model_names())));
  CAPTURE(model);
  const MadeUpPool pool(300, 3, Random(1), [](std::span<float> x, Random&) { return (x[0] > 0) + (x[1] > 1); });
  AnsweredLearner campaign({.model = model, .classes = 3}, pool);
  campaign.tell_first(last_full_fit(30) + 1);
  const Predictions expected = campaign.learner.predict(pool.features);
  SavedClassifier saved = campaign.learner.save();

  SavedClassifier without_fit = saved;
  without_fit.fit.clear();
  const Examples as_first_released{Rows::of(saved.rows, 3), saved.labels, 3, true};
  std::vector<float> rows;
  Scaling{saved.centres, saved.gains}.append(pool.rows().slice(0, 100).values(), rows);
  CHECK(Predictor(without_fit).predict(pool.rows().slice(0, 100).values()).probabilities ==
        by_rows(consensus(train_classifier(saved.options, as_first_released)->believe(Rows::of(rows, 3)))));

  ++saved.options.seed;
  std::ranges::reverse(saved.labels);
  const Predictions loaded = Predictor(saved).predict(pool.features);
  CHECK(loaded.probabilities == expected.probabilities);
  CHECK(loaded.epistemic == expected.epistemic);
  CHECK(loaded.learnt_confidence == expected.learnt_confidence);
  CHECK(loaded.grounds == expected.grounds);
}

TEST_CASE("a damaged fit is refused, and is safe to use even if its checksum holds") {
  const MadeUpPool pool(40, 2, Random(2), [](std::span<float> x, Random& random) {
    for (float& value : x) value = std::round(value);  // Copies that disagree make leaves of several classes.
    return random.chance(0.5);
  });
  AnsweredLearner campaign({.model = GENERATE("forest", "gp", "variational")}, pool);
  campaign.tell_first(20);
  const SavedClassifier sound = campaign.learner.save();
  const auto with_fit = [&](std::string fit) {
    SavedClassifier saved = sound;
    saved.fit = std::move(fit);
    return saved;
  };

  Random random(3);
  int refused_for_its_shape = 0;
  for (std::size_t trial = 0; trial < 300; ++trial) {
    std::string fit = sound.fit;
    fit[trial < 200 ? trial : random.below(fit.size())] ^= static_cast<char>(1 + random.below(255));
    REQUIRE_THROWS_WITH(Predictor(with_fit(fit)), Catch::Contains("damaged"));
    const std::string cut = sound.fit.substr(0, 9 + random.below(fit.size() - 9));
    REQUIRE_THROWS_WITH(Predictor(with_fit(resealed(cut))), Catch::Contains("damaged"));
    try {
      const Predictions predictions = Predictor(with_fit(resealed(fit))).predict(pool.features);
      REQUIRE(predictions.grounds.size() == 40);
    } catch (const std::invalid_argument&) {
      ++refused_for_its_shape;
    }
  }
  CHECK(refused_for_its_shape > 0);

  SavedClassifier other = sound;
  other.options.model = "auto";
  CHECK_THROWS_WITH(Predictor(other), Catch::Contains("damaged"));
}

TEST_CASE("any sequence of changes gives the same answers live, on a restart, and from an earlier checkpoint") {
  const std::size_t start = GENERATE(kLargeStudy - 3, 2 * kLargeStudy + 200);
  const MadeUpPool pool(3000, 8, Random(4), twisted_label);
  Random random(start);
  std::vector<std::function<void(Learner&)>> changes;
  for (std::size_t next = start, strays = 0; changes.size() < 150;) {
    const std::size_t item = random.chance(0.5) ? next - 1 : random.below(next);
    const std::span<const float> row = pool.rows()[random.below(3000)];
    const double lot = random.uniform();
    if (lot < 0.1) {
      changes.emplace_back([=](Learner& learner) { learner.remove_label(item); });
    } else if (lot < 0.2) {
      changes.emplace_back([=](Learner& learner) { learner.add_label({item, lot < 0.15}); });
    } else if (lot < 0.3) {
      changes.emplace_back([=](Learner& learner) { learner.add_label({learner.add_stray(row), 1}); });
      ++strays;
    } else if (lot < 0.35 && strays > 0) {
      changes.emplace_back(
          [=, stray = 3000 + random.below(strays)](Learner& learner) { learner.replace_item(stray, row); });
    } else {
      changes.emplace_back([&, item = next++](Learner& learner) { learner.add_label({item, pool.labels[item]}); });
    }
  }

  AnsweredLearner live({}, pool);
  live.tell_first(start);
  std::string checkpoint;
  for (std::size_t done = 0; done < changes.size(); ++done) {
    changes[done](live.learner);
    if (done % 19 != 0) continue;
    live.learner.pick(live.request(1));
    checkpoint = live.learner.checkpoint().value_or(checkpoint);
  }
  const std::vector<double> expected = answers_of(live.learner, pool);

  for (const bool restored : {false, true}) {
    limit_threads(restored ? 0 : 1);
    AnsweredLearner restarted({}, pool);
    restarted.tell_first(start);
    for (const auto& change : changes) change(restarted.learner);
    if (restored) restarted.learner.restore(checkpoint);
    CHECK(answers_of(restarted.learner, pool) == expected);
    // It has made a fit of its own only if it took up no checkpoint.
    CHECK(restarted.learner.checkpoint().has_value() == !restored);
  }
}

TEST_CASE("a network learns on from a checkpoint as if it had never stopped") {
  const std::string model = GENERATE("ensemble", "bagging", "dropout", "variational", "mcmc", "confidence");
  CAPTURE(model);
  const MadeUpPool pool(300, 3, Random(5), twisted_label);
  const std::size_t fitted = last_full_fit(40);
  AnsweredLearner live({.model = model}, pool);
  live.tell_first(fitted + 1);
  live.learner.pick(live.request(1));
  const std::string checkpoint = live.learner.checkpoint().value();
  live.tell(fitted + 1);

  AnsweredLearner restarted({.model = model}, pool);
  restarted.tell_first(fitted + 2);
  restarted.learner.restore(checkpoint);
  CHECK(answers_of(restarted.learner, pool) == answers_of(live.learner, pool));
  CHECK(restarted.learner.r_hat() == live.learner.r_hat());
  CHECK_FALSE(restarted.learner.checkpoint());
}

TEST_CASE("a checkpoint that is damaged, or is of other labels, items or options, is ignored") {
  const MadeUpPool pool(1500, 8, Random(6), twisted_label);
  const LabelingOptions options{.model = "forest"};
  AnsweredLearner first(options, pool);
  first.tell_first(1200);
  CHECK_FALSE(first.learner.checkpoint());
  first.learner.pick(first.request(1));
  const std::string checkpoint = first.learner.checkpoint().value();
  CHECK_FALSE(first.learner.checkpoint());

  const auto is_ignored = [&](AnsweredLearner campaign, std::size_t labels, const std::string& bytes) {
    campaign.tell_first(labels);
    campaign.learner.restore(bytes);
    campaign.learner.pick(campaign.request(1));
    return campaign.learner.checkpoint().has_value();
  };
  CHECK_FALSE(is_ignored({options, pool}, 1200, checkpoint));
  CHECK(is_ignored({options, pool}, 1199, checkpoint));
  CHECK(is_ignored({{.model = "forest", .seed = 2}, pool}, 1200, checkpoint));
  std::string damaged = checkpoint;
  damaged[damaged.size() / 2] ^= 1;
  for (const std::string& bytes : {damaged, checkpoint.substr(0, 1000), std::string(), first.learner.save().fit}) {
    CHECK(is_ignored({options, pool}, 1200, bytes));
  }
  MadeUpPool other = pool;
  other.labels[7] ^= 1;
  CHECK(is_ignored({options, other}, 1200, checkpoint));
  other = pool;
  std::swap(other.features[0], other.features[8]);
  CHECK(is_ignored({options, other}, 1200, checkpoint));
}

TEST_CASE("a small study, and a network of any size, is as if a withdrawn label had never been given") {
  const auto [model, labels] = GENERATE(table<std::string, std::size_t>({{"auto", 150}, {"dropout", 1100}}));
  const MadeUpPool pool(1200, 3, Random(7), twisted_label);
  AnsweredLearner mistaken({.model = model}, pool);
  mistaken.learner.add_label({1199, 0});
  mistaken.tell_first(labels);
  mistaken.learner.pick(mistaken.request(1));
  mistaken.learner.remove_label(1199);
  AnsweredLearner faultless({.model = model}, pool);
  faultless.tell_first(labels);
  CHECK(answers_of(mistaken.learner, pool) == answers_of(faultless.learner, pool));
}

TEST_CASE("a large study unlearns withdrawn labels at once, and exports no trace of them") {
  const LabelingOptions options{.model = GENERATE("gp", "forest")};
  const bool in_the_full_fit = GENERATE(true, false);
  CAPTURE(options.model, in_the_full_fit);
  const MadeUpPool pool(2100, 2, Random(8), halves_label);
  const std::vector<float> spot{2.2F, 0.5F};
  AnsweredLearner mistaken(options, pool);
  const std::size_t labels = last_full_fit(2000) + 20;
  mistaken.tell_first(in_the_full_fit ? labels - 60 : labels);
  Random random(9);
  for (int count = 0; count < 32; ++count) {
    std::vector<float> near = spot;
    for (float& value : near) value += static_cast<float>(random.normal()) / 20;
    mistaken.learner.add_label({mistaken.learner.add_stray(near), 0});
  }
  while (mistaken.told.size() < labels) mistaken.tell(mistaken.told.size());
  CHECK(mistaken.learner.probabilities(spot)[0] > 0.6);
  mistaken.learner.checkpoint();

  for (std::size_t stray = 2100; stray < 2132; ++stray) mistaken.learner.remove_label(stray);
  CHECK(mistaken.learner.probabilities(spot)[0] < 0.05);
  CHECK_FALSE(mistaken.learner.checkpoint());  // So there was no full fit.

  AnsweredLearner faultless(options, pool);
  faultless.tell_first(labels);
  const SavedClassifier exported = mistaken.learner.save();
  const SavedClassifier expected = faultless.learner.save();
  CHECK((exported.fit == expected.fit));
  CHECK((exported.rows == expected.rows));
  CHECK(exported.information_limit == expected.information_limit);
}

TEST_CASE("to unlearn the newest labels returns each member of the model to where it was") {
  const MadeUpPool pool(3000, 6, Random(10), twisted_label);
  AnsweredLearner campaign({}, pool);
  const std::size_t fitted = last_full_fit(2500);
  campaign.tell_first(fitted);
  const std::span<const float> rows = pool.rows().slice(fitted, 6).values();
  const Predictions before = campaign.learner.predict(rows);
  for (std::size_t item = fitted; item < fitted + 6; ++item) campaign.learner.add_label({item, 1 - pool.labels[item]});
  const Predictions misled = campaign.learner.predict(rows);
  CHECK(widest_gap(misled.probabilities, before.probabilities) > 0.02);
  for (std::size_t item = fitted; item < fitted + 6; ++item) campaign.learner.remove_label(item);
  const Predictions after = campaign.learner.predict(rows);
  CHECK(widest_gap(after.probabilities, before.probabilities) < 1e-4);
  CHECK(widest_gap(after.epistemic, before.epistemic) < 1e-4);
}

TEST_CASE("the labels that a model has unlearnt stay under a fiftieth, and full fits stay rare") {
  LabelHistory history(true);
  for (std::size_t item = 0; item < 20'000; ++item) history.add(item, 0);
  const std::uint64_t first = history.syllabus().edition;
  std::size_t worst = 0;
  for (std::size_t step = 0; step < 4000; ++step) {
    history.add(step * 7 % 20'000, 1);
    worst = std::max(worst, history.syllabus().items.size() - history.count());
  }
  CHECK(history.count() == 20'000);
  CHECK(worst < 400);
  CHECK(history.syllabus().edition - first <= 10);
}

TEST_CASE("a stray is learnt from, but is never picked and does not change the scaling") {
  const MadeUpPool pool(100, 2, Random(11), halves_label);
  Learner learner({}, 2);
  learner.add_items({pool.features.begin(), pool.features.begin() + 100});
  const std::vector<float> far{40, 0};
  CHECK(learner.add_stray(far) == 50);
  learner.add_items({pool.features.begin() + 100, pool.features.end()});
  CHECK(std::ranges::equal(learner.features(50), far));
  CHECK(std::ranges::equal(learner.features(51), pool.rows()[50]));
  CHECK(learner.save().gains == AnsweredLearner({}, pool).learner.save().gains);

  const std::vector<ItemPick> picks = learner.pick({.count = 101, .available = [](std::size_t) { return true; }});
  CHECK(picks.size() == 100);
  CHECK(std::ranges::count(picks, 50, &ItemPick::item) == 0);

  for (std::size_t item = 0; item < 40; ++item) learner.add_label({item, pool.labels[item]});
  const float unlabelled = learner.probabilities(far)[0];
  learner.add_label({50, 0});
  CHECK(learner.probabilities(far)[0] > unlabelled + 0.2);

  const std::vector<float> mended{0.4F, 0};
  learner.replace_item(50, mended);
  CHECK(learner.probabilities(far)[0] < 0.5);
  const SavedClassifier saved = learner.save();
  CHECK(saved.labels.size() == 41);
  CHECK(saved.rows[80] == (mended[0] - saved.centres[0]) * saved.gains[0]);
  CHECK_THROWS_AS(learner.add_stray(pool.features), std::invalid_argument);
  CHECK_THROWS_AS(learner.replace_item(101, mended), std::invalid_argument);
}

TEST_CASE("one call may take much of ordinary work, and little of heavy work") {
  CHECK(Workload{{}, 32, 10'000}.max_rows() >= 100'000);
  CHECK(Workload{{.classes = 10}, 64, 10'000}.max_rows() >= 20'000);
  CHECK(Workload{{.classes = 256}, 2, 300}.max_rows() < 20'000);
  CHECK(Workload{{}, 1024, 100'000}.max_rows() < 1000);
  CHECK(Workload{{.rule = "batchbald"}, 32, 10'000}.max_picks() == 1000);
  CHECK(Workload{{.classes = 256}, 64, 100'000}.max_picks() == 1000);
  CHECK(Workload{{.rule = "batchbald", .classes = 256}, 2, 300}.max_picks() < 100);
  CHECK(Workload{{}, 16'384, 10'000'000}.max_picks() == 1);
}

}  // namespace leadline::planner

// Labeling's worlds: the textbook grasp, or a labelled table with its labels hidden.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/studies/labeling/labeling_spec.hpp"
#include "orchestrator/tools/simulation/world.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "orchestrator/formats/table/csv_writer.hpp"
#include "orchestrator/formats/table/pool.hpp"
#include "orchestrator/formats/table/table.hpp"
#include "planner/assessment/class_scores.hpp"
#include "planner/labeling/textbook_grasp.hpp"

namespace leadline::simulation {
namespace {

constexpr std::size_t kTextbookTestItems = 4000;
constexpr std::size_t kMaxTestItems = 20'000;
constexpr double kHeldOutShare = 0.3;

class LabelSubject : public Subject {
 public:
  LabelSubject(const Plan& plan, const LabelingSpec& spec) : plan_(plan), spec_(spec) {}

  void set_up(Operations& lab, Json study) override {
    path_ = study_path(study);
    create(lab, std::move(study));
  }

  std::optional<Answer> answer(const Json& request, planner::Random random) override {
    const std::size_t classes = spec_.classes().size();
    std::size_t label = true_label(request, random);
    if (random.chance(plan_.faults.wrong_labels)) label = (label + 1 + random.below(classes - 1)) % classes;
    const std::string object = request.value("object", "");
    const double trials = 1 + (object != object_.value_or(object) ? spec_.object_change_cost : 0);
    object_ = object;
    return Answer{{{"label", spec_.classes()[label]}}, trials * plan_.seconds_per_sample};
  }

  Metrics score(Operations& lab, bool /*is_final*/) override {
    const Json reply = lab.post(path_ + "/predict", test_items_);
    std::vector<double> probabilities;
    for (const Json& row : reply.at("probabilities")) probabilities.insert(probabilities.end(), row.begin(), row.end());
    const planner::ClassScores scores = planner::score_classes({probabilities, test_labels_, spec_.classes().size()});
    return {{"accuracy", scores.accuracy.value}, {"brier", scores.brier}, {"nll", scores.nll}, {"ece", scores.ece}};
  }

 protected:
  void hold_out(Json features, int label) {
    test_items_["features"].push_back(std::move(features));
    test_labels_.push_back(label);
  }

 private:
  virtual void create(Operations& lab, Json study) = 0;
  virtual std::size_t true_label(const Json& request, planner::Random& random) const = 0;

  const Plan& plan_;
  const LabelingSpec& spec_;
  std::string path_;
  std::optional<std::string> object_;
  Json test_items_;
  std::vector<int> test_labels_;
};

/// The first two ranges are the textbook's two errors, and any others do not matter.
class TextbookSubject : public LabelSubject {
 public:
  TextbookSubject(const Plan& plan, const LabelingSpec& spec, Json ranges, std::uint64_t seed)
      : LabelSubject(plan, spec), ranges_(std::move(ranges)) {
    planner::Random random = planner::Random(seed).fork(kSplitStream);
    for (std::size_t item = 0; item < kTextbookTestItems; ++item) {
      std::vector<double> features;
      for (const Json& range : ranges_) features.push_back(random.uniform(range[0], range[1]));
      hold_out(features, random.chance(success(features[0], features[1])) ? 1 : 0);
    }
  }

 private:
  void create(Operations& lab, Json study) override {
    study["pool"] = {{"ranges", ranges_}};
    lab.post("studies", std::move(study));
  }

  std::size_t true_label(const Json& request, planner::Random& random) const override {
    const Json& features = request.at("features");
    return random.chance(success(features.at(ranges_.begin().key()), features.at(std::next(ranges_.begin()).key())))
               ? 1
               : 0;
  }

  double success(double first, double second) const {
    const auto centred = [](double value, const Json& range) {
      return 2 * (value - range[0].get<double>()) / (range[1].get<double>() - range[0].get<double>()) - 1;
    };
    return planner::textbook_grasp_success(centred(first, *ranges_.begin()),
                                           centred(second, *std::next(ranges_.begin())));
  }

  Json ranges_;
};

/// A labelled table, with its rows gathered by group. Without groups, each row is its own.
struct GroupedPool {
  PoolTable table;
  std::vector<std::vector<std::size_t>> groups;
  std::size_t labelled = 0;

  explicit GroupedPool(PoolTable pool) : table(std::move(pool)) {
    std::map<std::string, std::size_t> index_of_name;
    for (std::size_t row = 0; row < table.labels.size(); ++row) {
      if (table.labels[row] == kNoLabel) continue;
      const bool has_group = !table.groups.empty() && !table.groups[row].empty();
      const std::size_t index =
          has_group ? index_of_name.try_emplace(table.groups[row], groups.size()).first->second : groups.size();
      if (index == groups.size()) groups.emplace_back();
      groups[index].push_back(row);
      ++labelled;
    }
  }

  std::span<const float> features(std::size_t row) const {
    const std::size_t width = table.features.size() / table.size();
    return {table.features.data() + row * width, width};
  }
};

class TableSubject : public LabelSubject {
 public:
  TableSubject(const Plan& plan, const LabelingSpec& spec, const GroupedPool& pool, std::uint64_t seed)
      : LabelSubject(plan, spec), pool_(pool) {
    planner::Random random = planner::Random(seed).fork(kSplitStream);
    std::vector<std::vector<std::size_t>> groups = pool.groups;
    random.shuffle(groups);
    std::vector<std::size_t> held_out;
    for (const std::vector<std::size_t>& group : groups) {
      const bool holds = &group != &groups.back() &&
                         static_cast<double>(held_out.size()) < kHeldOutShare * static_cast<double>(pool.labelled);
      std::vector<std::size_t>& side = holds ? held_out : offered_;
      side.insert(side.end(), group.begin(), group.end());
    }
    random.shuffle(held_out);
    held_out.resize(std::min(held_out.size(), kMaxTestItems));
    for (const std::size_t row : held_out) {
      Json features = Json::array();
      for (const float value : pool.features(row)) features.push_back(std::isnan(value) ? Json() : Json(value));
      hold_out(std::move(features), pool.table.labels[row]);
    }
  }

 private:
  /// Items are named by their row, and features by their place, so that no name of the user's can clash.
  void create(Operations& lab, Json study) override {
    std::vector<std::string> columns(pool_.features(0).size());
    for (std::size_t index = 0; index < columns.size(); ++index) columns[index] = fmt::format("x{}", index);
    study["pool"] = {{"columns", {{"features", columns}}}};
    columns.insert(columns.begin(), {"id", "object"});
    CsvWriter csv(columns);
    for (const std::size_t row : offered_) {
      csv.integer(static_cast<std::int64_t>(row)).text(pool_.table.groups.empty() ? "" : pool_.table.groups[row]);
      for (const float value : pool_.features(row)) csv.number(value);
      csv.end_row();
    }
    const std::string items = study_path(study) + "/items";
    lab.post("studies", std::move(study));
    lab.call({.method = "POST", .path = items, .table = csv.take(), .content_type = "text/csv"});
  }

  std::size_t true_label(const Json& request, planner::Random& /*random*/) const override {
    return static_cast<std::size_t>(pool_.table.labels.at(std::stoul(request.at("item").get<std::string>())));
  }

  const GroupedPool& pool_;
  std::vector<std::size_t> offered_;
};

World table_world(const Plan& plan, const std::shared_ptr<const LabelingSpec>& spec) {
  const std::string bytes = read_file(plan.table, kMaxTableBytes);
  const auto pool = std::make_shared<const GroupedPool>(read_pool(bytes, plan.table, spec->columns));
  if (pool->groups.size() < 2) {
    throw std::invalid_argument(fmt::format(
        "{} needs known labels in at least two {}, since a simulation answers from some and scores on the others.",
        plan.table, pool->labelled < 2 ? "rows" : "objects"));
  }
  return {describe_table(plan.table, bytes) + (pool->groups.size() < pool->labelled ? " split by object" : ""),
          "accuracy",
          [&plan, spec, pool](std::uint64_t seed) { return std::make_unique<TableSubject>(plan, *spec, *pool, seed); }};
}

}  // namespace

World labeling_world(const Plan& plan) {
  const auto spec = std::make_shared<const LabelingSpec>(parse_labeling_spec(plan.study));
  if (!plan.table.empty()) return table_world(plan, spec);

  Json ranges = summary::part(summary::part(plan.study, "pool"), "ranges");
  if (ranges.is_null()) ranges = {{"approach_error", {-1, 1}}, {"lateral_offset", {-1, 1}}};
  if (spec->classes().size() != 2 || ranges.size() < 2) {
    throw std::invalid_argument(
        "The built-in grasp has two classes and two or more ranges; name a labelled table in `simulation.table`.");
  }
  return {fmt::format("the textbook grasp with {} features", ranges.size()), "accuracy",
          [&plan, spec, ranges](std::uint64_t seed) {
            return std::make_unique<TextbookSubject>(plan, *spec, ranges, seed);
          }};
}

}  // namespace leadline::simulation

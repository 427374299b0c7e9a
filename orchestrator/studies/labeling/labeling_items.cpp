// How items enter a study: by table, by the planner's own proposals, and one at a time from robots.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/secrets.hpp"
#include "orchestrator/studies/labeling/labeling_study.hpp"
#include "orchestrator/studies/labeling/quality_gate.hpp"
#include "orchestrator/formats/table/table.hpp"
#include "planner/numeric/random.hpp"

namespace leadline {
namespace {

constexpr std::size_t kProposalsAtOnce = 10'000;
constexpr std::uint64_t kProposalStream = 0x9a5b;

std::invalid_argument bad_row(const PoolTable& table, const std::string& source, std::size_t row,
                              std::string_view problem) {
  return std::invalid_argument(fmt::format("{}, line {}: {}.", source, table.lines[row], problem));
}

bool same_features(std::span<const float> a, std::span<const float> b) {
  return std::ranges::equal(a, b, [](float x, float y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

/// The rows that the study lacks. A known id with other features is an error.
std::vector<std::size_t> new_pool_rows(const StudyPool& pool, const PoolTable& table, const std::string& source) {
  const std::size_t width = table.schema.width();
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string& id = table.ids[row];
    if (pool.held_out().ids.contains(id) ||
        (!table.groups.empty() && pool.held_out().objects.contains(table.groups[row]))) {
      throw bad_row(table, source, row,
                    fmt::format("item \"{}\" or its object is held out, so it cannot join the pool", id));
    }
    const std::optional<std::size_t> item = pool.find(id);
    if (table.features.empty()) {
      if (!item) throw bad_row(table, source, row, fmt::format("the pool has no item \"{}\" to label", id));
    } else if (!item) {
      rows.push_back(row);
    } else if (!same_features(pool.features(*item), std::span(table.features).subspan(row * width, width))) {
      throw bad_row(table, source, row,
                    fmt::format("the id \"{}\" is taken by an item with other features; give it a new id", id));
    }
  }
  return rows;
}

std::vector<std::size_t> new_held_out_rows(const StudyPool& pool, const PoolTable& table, const std::string& source) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.features.empty() || table.labels.empty() || table.labels[row] == kNoLabel) {
      throw bad_row(table, source, row, "a held-out item needs its features and its label");
    }
    if (pool.find(table.ids[row]) || (!table.groups.empty() && pool.has_object(table.groups[row]))) {
      throw bad_row(table, source, row,
                    fmt::format("item \"{}\" or its object is in the pool; hold out whole objects that the pool lacks",
                                table.ids[row]));
    }
    if (!pool.held_out().ids.contains(table.ids[row])) rows.push_back(row);
  }
  return rows;
}

/// Takes the given rows, ascending, out of a list that has the same number of values for each of `all_rows`.
template <class Value>
std::vector<Value> keep_rows(std::vector<Value> list, std::span<const std::size_t> rows, std::size_t all_rows) {
  const std::size_t width = list.size() / all_rows;
  for (std::size_t kept = 0; kept < rows.size(); ++kept) {
    if (rows[kept] != kept)
      std::move(list.begin() + rows[kept] * width, list.begin() + (rows[kept] + 1) * width,
                list.begin() + kept * width);
  }
  list.resize(rows.size() * width);
  return list;
}

db::Items items_of(PoolTable table, std::span<const std::size_t> rows, bool held_out) {
  const std::size_t all = table.size();
  db::Items items{.ids = keep_rows(std::move(table.ids), rows, all),
                  .objects = keep_rows(std::move(table.groups), rows, all),
                  .images = keep_rows(std::move(table.images), rows, all),
                  .features = keep_rows(std::move(table.features), rows, all)};
  for (const std::size_t row : rows) {
    if (held_out) items.labels.push_back(table.classes[table.labels[row]]);
    if (table.grasps.empty()) continue;
    const GraspDrawing grasp = table.grasps[row].value_or(GraspDrawing{NAN});
    items.grasps.insert(items.grasps.end(), {grasp.x_px, grasp.y_px, grasp.angle_deg, grasp.width_px});
  }
  return items;
}

}  // namespace

Json preview_columns(const Call& call) {
  const std::string source = Fields(call.arguments, "", {"source"}).text("source", "the table");
  const PoolTable table = read_pool(call.table, source, {});
  return {{"rows", table.size()}, {"columns", table.schema}, {"labels", table.classes}};
}

void LabelingStudy::begin() {
  if (!spec_.pool_file.empty()) {
    const std::filesystem::path file = std::filesystem::absolute(spec_.pool_file);
    add_table(read_file(file, kMaxTableBytes), spec_.pool_file, file.parent_path(), false, Caller().name);
  }
  propose_grasps();
}

db::Entry LabelingStudy::items_entry(const PoolSchema& schema, Json detail) const {
  if (detail.is_null()) detail = Json::object();
  if (pool_.schema() == nullptr) detail["columns"] = schema;
  if (pool_.schema() == nullptr && spec_.quality_gate) spec_.quality_gate->check(schema.feature_names());
  return {.kind = db::Kind::kItems, .detail = detail.dump()};
}

Json LabelingStudy::import_items(const Call& call) {
  const Fields arguments(call.arguments, "", {"source", "folder", "held_out", "by"});
  Json reply = add_table(call.table, arguments.text("source", "the table"), arguments.text("folder", ""),
                         arguments.flag("held_out"), Actor(call.caller, arguments).name);
  review();
  return reply;
}

Json LabelingStudy::add_table(std::string_view bytes, const std::string& source, const std::string& folder,
                              bool held_out, const std::string& who) {
  PoolTable table = read_pool(bytes, source, spec_.columns, pool_.schema());
  const std::vector<std::size_t> rows = (held_out ? new_held_out_rows : new_pool_rows)(pool_, table, source);

  std::vector<db::Entry> entries;
  if (!rows.empty()) {
    entries.push_back(items_entry(table.schema, {{"source", source}, {"folder", folder}, {"held_out", held_out}}));
    entries.back().who = who;
  }
  std::set<std::pair<std::size_t, int>> told;  // An export has a row for each vote on an item.
  for (std::size_t row = 0; row < table.labels.size() && !held_out; ++row) {
    if (table.labels[row] == kNoLabel) continue;
    const std::string& label = table.classes[table.labels[row]];
    const std::optional<std::size_t> item = pool_.find(table.ids[row]);
    if (item && (ledger_.has_vote(*item, label) || !told.emplace(*item, table.labels[row]).second)) continue;
    entries.push_back(
        {.kind = db::Kind::kSample, .who = who, .purpose = "import", .item = table.ids[row], .label = label});
  }
  Json reply = {{"added", rows.size()},
                {"already_known", table.size() - rows.size()},
                {"labels", std::ranges::count_if(entries, &db::Entry::is_answer)},
                {"columns", table.schema}};
  if (rows.empty()) {
    record(std::move(entries));
  } else {
    const db::Items items = items_of(std::move(table), rows, held_out);
    record(std::move(entries), {.items = &items});
  }
  return reply;
}

/// Uniform within the ranges, so that audits are too. More come whenever half are used.
void LabelingStudy::propose_grasps() {
  if (spec_.ranges.empty() || pool_.size() - ledger_.items_touched() >= kProposalsAtOnce / 2) return;
  planner::Random random = planner::Random(spec_.planner.seed).fork(kProposalStream).fork(pool_.size());
  db::Items items;
  for (std::size_t number = pool_.size() + 1; items.ids.size() < kProposalsAtOnce; ++number) {
    std::string id = fmt::format("grasp-{}", number);
    if (pool_.find(id)) continue;
    items.ids.push_back(std::move(id));
    for (const ParameterRange& range : spec_.ranges) {
      items.features.push_back(static_cast<float>(random.uniform(range.low, range.high)));
    }
  }
  std::vector<std::string> names(spec_.ranges.size());
  std::ranges::transform(spec_.ranges, names.begin(), &ParameterRange::name);
  record({items_entry(numeric_schema(names), {})}, {.items = &items});
}

std::string LabelingStudy::item_given(const Fields& arguments, db::Items& fresh) const {
  if (!arguments.has("features")) return pool_.id(pool_.require(arguments.name("item")));
  if (arguments.has("item")) arguments.reject("item", "cannot go with `features`");
  if (pool_.schema() == nullptr) throw conflict("The study has no items yet; import a table first.");
  std::vector<float> features = encode_rows(*pool_.schema(), Json::array({arguments.required("features")}));
  // Named by its features, so that a retry, or the outcome of a queued grasp, finds the same item.
  const std::string id =
      "row-" + digest({reinterpret_cast<const char*>(features.data()), std::span(features).size_bytes()}).substr(0, 16);
  if (!pool_.find(id)) fresh = {.ids = {id}, .features = std::move(features)};
  return id;
}

Json LabelingStudy::queue(const Call& call) {
  const Fields arguments(call.arguments, "", {"item", "features", "by", "key", "robot"});
  const Actor actor(call.caller, arguments);
  db::Items fresh;
  const db::Entry queued{.kind = db::Kind::kQueued,
                         .who = actor.name,
                         .robot = actor.robot,
                         .key = actor.key,
                         .item = item_given(arguments, fresh)};
  if (!fresh.ids.empty()) {
    record({items_entry(*pool_.schema(), {}), queued}, {.items = &fresh});
  } else if (!ledger_.is_queued(pool_.require(queued.item)) &&
             log().keyed(queued.kind, actor.name, actor.key).empty()) {
    record({queued});
  }
  return {{"item", queued.item}};
}

}  // namespace leadline

#include "db/rows.hpp"

#include <bit>
#include <cstring>

#include <nlohmann/json.hpp>

#include "db/connection.hpp"

namespace leadline::db {
namespace {

static_assert(std::endian::native == std::endian::little, "Features are stored as little-endian floats.");

constexpr int kKeyColumns = 2;  // study_id and position.

/// Binds one field after another, leaving what is absent NULL.
struct Binder {
  void operator()(const std::string& text) {
    ++index;
    if (!text.empty()) insert.bindNoCopy(index, text);
  }
  void operator()(std::int64_t number) {
    ++index;
    if (number != 0) insert.bind(index, number);
  }
  void operator()(const std::optional<double>& number) {
    ++index;
    if (number) insert.bind(index, *number);
  }
  void operator()(const std::optional<Time>& time) {
    ++index;
    if (time) insert.bind(index, to_ms(*time));
  }
  void operator()(Time time) { insert.bind(++index, to_ms(time)); }
  void operator()(bool flag) { insert.bind(++index, flag ? 1 : 0); }
  void operator()(Kind kind) { insert.bind(++index, std::string(name_of(kind))); }
  void operator()(Outcome outcome) {
    ++index;
    if (has_outcome) insert.bind(index, std::string(name_of(outcome)));
  }

  SQLite::Statement& insert;
  bool has_outcome = false;
  int index = kKeyColumns;
};

struct Reader {
  template <class Field>
  void operator()(Field& field) {
    const SQLite::Column column = row.getColumn(index++);
    if (!column.isNull()) take(column, field);
  }

  static void take(const SQLite::Column& column, std::string& text) { text = column.getString(); }
  static void take(const SQLite::Column& column, std::int64_t& number) { number = column.getInt64(); }
  static void take(const SQLite::Column& column, std::optional<double>& number) { number = column.getDouble(); }
  static void take(const SQLite::Column& column, std::optional<Time>& time) { time = from_ms(column); }
  static void take(const SQLite::Column& column, Time& time) { time = from_ms(column); }
  static void take(const SQLite::Column& column, bool& flag) { flag = column.getInt() != 0; }
  static void take(const SQLite::Column& column, Kind& kind) { kind = kind_named(column.getText()); }
  static void take(const SQLite::Column& column, Outcome& outcome) { outcome = outcome_named(column.getText()); }
  static void take(const SQLite::Column& column, State& state) { state = state_named(column.getText()); }

  SQLite::Statement& row;
  int index = 0;
};

void visit_all(auto visitor, auto&... fields) { (visitor(fields), ...); }

/// In the order of the `log` table's columns.
void visit_entry(auto visitor, auto& e) {
  visit_all(visitor, e.kind, e.at, e.who, e.robot, e.key, e.request, e.sample, e.purpose, e.distance_mm, e.item, e.rule,
            e.score, e.samples_seen, e.expires_at, e.outcome, e.true_mm, e.reading_mm, e.readings, e.spread_mm,
            e.camera, e.label, e.verdict, e.reason, e.detail);
}

}  // namespace

void bind_entry(SQLite::Statement& insert, const Entry& entry) {
  visit_entry(Binder{insert, entry.kind == Kind::kSample || entry.kind == Kind::kWithdrawal}, entry);
}

Entry read_entry(SQLite::Statement& row) {
  Entry entry;
  visit_entry(Reader{row, kKeyColumns}, entry);
  return entry;
}

StudyRow read_study(SQLite::Statement& row) {
  StudyRow s;
  visit_all(Reader{row}, s.id, s.name, s.kind, s.spec, s.camera_type, s.created_at, s.state, s.samples, s.verdict,
            s.camera, s.updated_at);
  return s;
}

void bind_item_block(SQLite::Statement& insert, const Items& items, std::size_t first, std::size_t count) {
  const auto block_of = [&](const auto& list) {
    const std::size_t width = list.size() / items.ids.size();
    return std::span(list).subspan(first * width, count * width);
  };
  int index = kKeyColumns;
  insert.bind(++index, static_cast<std::int64_t>(first));
  for (const auto* texts : {&items.ids, &items.objects, &items.images, &items.labels}) {
    const auto block = block_of(*texts);
    insert.bind(++index, nlohmann::json(nlohmann::json::array_t(block.begin(), block.end())).dump());
  }
  for (const auto* numbers : {&items.features, &items.grasps}) {
    const auto block = block_of(*numbers);
    insert.bindNoCopy(++index, block.data(), static_cast<int>(block.size_bytes()));
  }
}

void read_item_block(SQLite::Statement& row, Items& items) {
  int index = kKeyColumns;
  for (auto* texts : {&items.ids, &items.objects, &items.images, &items.labels}) {
    for (auto& text : nlohmann::json::parse(row.getColumn(++index).getString())) {
      texts->push_back(std::move(text.get_ref<std::string&>()));
    }
  }
  for (auto* numbers : {&items.features, &items.grasps}) {
    const SQLite::Column blob = row.getColumn(++index);
    const std::size_t count = blob.getBytes() / sizeof(float);
    if (count == 0) continue;
    numbers->resize(numbers->size() + count);
    std::memcpy(&*(numbers->end() - count), blob.getBlob(), count * sizeof(float));
  }
}

}  // namespace leadline::db

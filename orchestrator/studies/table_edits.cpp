#include "orchestrator/studies/table_edits.hpp"

#include <algorithm>
#include <list>
#include <numeric>
#include <ranges>

namespace leadline {
namespace {

constexpr std::size_t kMaxNotes = 100;
/// How many unmatched known rows a new row is tried against, which keeps the work linear.
constexpr int kMaxEditCandidates = 200;

/// The new table's rows, handed out by fingerprint, each once.
class UnmatchedRows {
 public:
  explicit UnmatchedRows(std::span<const std::uint64_t> fingerprints)
      : fingerprints_(fingerprints), taken_(fingerprints.size()) {
    order_.resize(fingerprints.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t row) { return fingerprints[row]; });
  }

  std::optional<std::size_t> take(std::uint64_t fingerprint) {
    const std::size_t first = first_with(fingerprint);
    if (first == order_.size()) return std::nullopt;
    const std::size_t next = first + taken_[first];
    if (next == order_.size() || fingerprints_[order_[next]] != fingerprint) return std::nullopt;
    ++taken_[first];
    return order_[next];
  }

  void put_back(std::size_t row) { --taken_[first_with(fingerprints_[row])]; }

 private:
  std::size_t first_with(std::uint64_t fingerprint) const {
    return std::ranges::lower_bound(order_, fingerprint, {}, [&](std::size_t row) { return fingerprints_[row]; }) -
           order_.begin();
  }

  std::span<const std::uint64_t> fingerprints_;
  std::vector<std::size_t> order_;
  std::vector<std::uint32_t> taken_;  ///< Of each run of equal fingerprints, at its first place.
};

bool is_same_table(const KnownTable& table, const std::string& source, std::size_t rows, std::size_t shared) {
  const auto standing = static_cast<std::size_t>(std::ranges::count(table.rows, false, &KnownRow::withdrawn));
  const std::size_t smaller = std::min(rows, standing > 0 ? standing : table.rows.size());
  return shared > 0 && (table.source == source ? 2 * shared >= smaller : 3 * shared >= 2 * smaller);
}

void pair_edited_rows(TableEdits& edits, std::list<KnownRow>& unmatched, const IsEditOf& is_edit_of) {
  const auto& same_as = edits.same_as;
  for (std::size_t row = 0; row < same_as.size() && !unmatched.empty(); ++row) {
    if (same_as[row]) continue;
    auto known = unmatched.begin();
    for (int tried = 0; tried < kMaxEditCandidates && known != unmatched.end(); ++tried, ++known) {
      const bool in_place = (row > 0 && same_as[row - 1] == known->number - 1) ||
                            (row + 1 < same_as.size() && same_as[row + 1] == known->number + 1);
      if (!is_edit_of(row, known->number, in_place)) continue;
      edits.same_as[row] = known->number;
      edits.changed.push_back(row);
      unmatched.erase(known);
      break;
    }
  }
}

}  // namespace

TableEdits find_edits(std::span<const std::uint64_t> fingerprints, const std::string& source,
                      const std::map<std::int64_t, KnownTable>& known, const IsEditOf& is_edit_of) {
  TableEdits edits;
  edits.same_as.resize(fingerprints.size());
  if (known.empty()) return edits;
  UnmatchedRows rows(fingerprints);
  std::list<KnownRow> unmatched;
  for (const auto& [key, table] : known) {
    std::vector<std::pair<std::size_t, std::int64_t>> shared;
    std::list<KnownRow> missing;
    for (const KnownRow& known_row : table.rows) {
      if (const auto row = rows.take(known_row.fingerprint)) {
        shared.emplace_back(*row, known_row.number);
      } else {
        missing.push_back(known_row);
      }
    }
    const bool same = is_same_table(table, source, fingerprints.size(), shared.size());
    for (const auto& [row, number] : shared) {
      if (same) edits.same_as[row] = number;
      if (!same) rows.put_back(row);
    }
    if (!same) continue;
    edits.edit_of = key;
    unmatched.splice(unmatched.end(), missing);
  }
  pair_edited_rows(edits, unmatched, is_edit_of);
  for (const KnownRow& row : unmatched) {
    if (!row.withdrawn) edits.gone.push_back(row.number);
  }
  return edits;
}

void note_change(api::Imported& reply, const std::string& sentence) {
  ++reply.changed;
  if (reply.notes.size() < kMaxNotes) reply.notes.push_back(sentence);
}

void note_gone(api::Imported& reply, const std::string& sentence) {
  ++reply.gone;
  if (reply.notes.size() < kMaxNotes) reply.notes.push_back(sentence);
}

}  // namespace leadline

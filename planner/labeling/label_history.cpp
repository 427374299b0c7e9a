#include "planner/labeling/label_history.hpp"

#include <optional>
#include <utility>

namespace leadline::planner {
namespace {

/// Withdrawn labels leave traces, such as the splits that they caused. One in this many is enough for a full fit.
constexpr std::size_t kLabelsPerTrace = 50;

std::size_t full_fit_after(std::size_t fit) { return fit + 1 + fit / 10; }

}  // namespace

std::size_t last_full_fit(std::size_t labels) {
  std::size_t last = 0;
  while (full_fit_after(last) <= labels) last = full_fit_after(last);
  return last;
}

void LabelHistory::add(std::size_t item, int label) {
  remove(item);
  if (item >= entries_.size()) entries_.resize(item + 1, kNoEntry);
  entries_[item] = static_cast<std::uint32_t>(syllabus_.items.size());
  syllabus_.items.push_back(item);
  syllabus_.labels.push_back(label);
  syllabus_.withdrawn.push_back(false);
  syllabus_.changes.push_back({.entry = entries_[item]});
  if (++count_ >= next_fit_ && !start_afresh_) start_edition(count_);
}

void LabelHistory::remove(std::size_t item) {
  if (!has_label(item)) return;
  const bool unlearn = unlearns_ && count_ >= kLargeStudy;
  if (unlearn) syllabus();
  const std::uint32_t entry = std::exchange(entries_[item], kNoEntry);
  syllabus_.withdrawn[entry] = true;
  syllabus_.changes.push_back({.entry = entry, .withdrawal = true});
  --count_;
  start_afresh_ = !unlearn;
  if (!unlearn) return;
  unlearnt_.emplace(item, entry);
  if ((syllabus_.items.size() - count_) * kLabelsPerTrace >= count_) start_edition(count_);
}

void LabelHistory::mend(std::size_t item, std::span<const float> former) {
  const std::optional<int> label = has_label(item) ? std::optional(syllabus_.labels[entries_[item]]) : std::nullopt;
  remove(item);
  while (const auto withdrawn = unlearnt_.extract(item)) {
    syllabus_.former_features[withdrawn.mapped()].assign(former.begin(), former.end());
  }
  if (label) add(item, *label);
}

const LabelHistory::Syllabus& LabelHistory::syllabus() {
  if (std::exchange(start_afresh_, false)) start_edition(last_full_fit(count_));
  return syllabus_;
}

void LabelHistory::start_edition(std::size_t fitted) {
  Syllabus next{.edition = syllabus_.edition + 1, .withdrawn = std::vector<bool>(count_), .fitted = fitted};
  for (std::size_t old = 0; old < syllabus_.items.size(); ++old) {
    if (syllabus_.withdrawn[old]) continue;
    const auto entry = static_cast<std::uint32_t>(next.items.size());
    entries_[syllabus_.items[old]] = entry;
    next.items.push_back(syllabus_.items[old]);
    next.labels.push_back(syllabus_.labels[old]);
    if (entry >= fitted) next.changes.push_back({.entry = entry});
  }
  syllabus_ = std::move(next);
  unlearnt_.clear();
  next_fit_ = full_fit_after(last_full_fit(fitted));
}

}  // namespace leadline::planner

#include "planner/labeling/forest/forest.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <numeric>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/forest/tree.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

class Forest final : public BlendPart {
 public:
  void fit(const Examples& examples, Random random) override {
    classes_ = examples.classes;
    const std::size_t count = examples.rows.count;
    std::vector<Absences> absences(count);
    for (Absences& absent : absences) absent = draw_absences(random);
    std::vector<std::uint32_t> by_label(count);
    std::iota(by_label.begin(), by_label.end(), 0);
    std::ranges::stable_sort(by_label, {}, [&](std::uint32_t example) { return examples.labels[example]; });

    std::array<std::vector<std::uint32_t>, kMembers> left_out;
    std::array<Beliefs, kMembers> votes;
    parallel_for(kMembers, [&](std::size_t member) {
      std::vector<std::uint32_t> bag;
      for (const std::uint32_t example : by_label)
        (absences[example][member] ? left_out[member] : bag).push_back(example);
      members_[member].clear();
      for (std::size_t tree = 0; tree < kTrees; ++tree) {
        members_[member].emplace_back(examples, bag.empty() ? by_label : bag, random.fork(member * kTrees + tree));
      }
      votes[member] = Beliefs(1, classes_, left_out[member].size());
      vote(Rows::of(examples.rows.gather(left_out[member]), examples.rows.width), member, votes[member].values.data());
    });

    held_out_.beliefs = Beliefs(1, classes_, count);
    for (std::size_t member = 0; member < kMembers; ++member) {
      for (std::size_t label = 0; label < classes_; ++label) {
        const float* vote = votes[member].of(0, label);
        for (const std::uint32_t example : left_out[member]) held_out_.beliefs.of(0, label)[example] += *vote++;
      }
    }
    normalise(held_out_.beliefs);
  }

  void update(const Examples& examples, Random random) override {
    const Absences absent = draw_absences(random);
    for (std::size_t member = 0; member < kMembers; ++member) {
      if (absent[member]) continue;
      for (Tree& tree : members_[member]) tree.add_last(examples, Random(random.bits()));
    }
  }

  [[nodiscard]] Beliefs believe(Rows rows) const override {
    Beliefs beliefs(kMembers, classes_, rows.count);
    for (std::size_t member = 0; member < kMembers; ++member) vote(rows, member, beliefs.of(member, 0));
    return beliefs;
  }

  [[nodiscard]] const HeldOut& held_out() const override { return held_out_; }

 private:
  static constexpr std::size_t kTrees = 6;
  static constexpr std::size_t kAbsences = 4;

  /// The members whose bags lack an example. Every example has the same number, so all weigh the same.
  using Absences = std::bitset<kMembers>;

  static Absences draw_absences(Random& random) {
    Absences absent;
    while (absent.count() < kAbsences) absent.set(random.below(kMembers));
    return absent;
  }

  void vote(Rows rows, std::size_t member, float* votes) const {
    for (const Tree& tree : members_[member]) tree.vote(rows, 1.0F / kTrees, votes);
  }

  std::size_t classes_ = 0;
  std::array<std::vector<Tree>, kMembers> members_;
  HeldOut held_out_;
};

}  // namespace

std::unique_ptr<BlendPart> make_forest() { return std::make_unique<Forest>(); }

}  // namespace leadline::planner

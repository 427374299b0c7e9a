#include "planner/labeling/forest/forest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/forest/tree.hpp"
#include "planner/numeric/archive.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

/// A change is counted in its leaves at once. To grow the leaves that have become mixed takes a pass over all examples,
/// so a large forest does that in rounds, whose length keeps the mean cost of a change the same at any size.
class Forest final : public BlendPart {
 public:
  void fit(const Examples& examples, Random random) override {
    classes_ = examples.classes;
    const std::size_t count = examples.rows.count;
    absences_.resize(count);
    for (Absences& absent : absences_) absent = draw_absences(random);
    round_ = {.length = count < 1024 ? 1 : std::bit_floor(count) / 128, .first_fresh = count};
    std::vector<std::uint32_t> by_label(count);
    std::iota(by_label.begin(), by_label.end(), 0);
    std::ranges::stable_sort(by_label, {}, [&](std::uint32_t example) { return examples.labels[example]; });

    std::array<std::vector<std::uint32_t>, kMembers> left_out;
    std::array<Beliefs, kMembers> votes;
    parallel_for(kMembers, [&](std::size_t member) {
      std::vector<std::uint32_t> bag;
      for (const std::uint32_t example : by_label) (lacks(member, example) ? left_out[member] : bag).push_back(example);
      for (std::size_t tree = 0; tree < kTrees; ++tree) {
        members_[member][tree] = Tree(examples, bag.empty() ? by_label : bag, random.fork(member * kTrees + tree));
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
    const std::size_t last = absences_.size();
    absences_.push_back(draw_absences(random));
    for_trees_with(last, [&](Tree& tree) { tree.add(examples.rows[last], examples.labels[last]); });
    count_change(examples, random);
  }

  void unlearn(const Examples& examples, std::size_t example, Random random) override {
    for_trees_with(example, [&](Tree& tree) { tree.remove(examples.rows[example], examples.labels[example]); });
    absences_[example] = kAbsentFromAll;
    count_change(examples, random);
  }

  void save(ArchiveWriter& archive) const override {
    for (const Member& member : members_) {
      for (const Tree& tree : member) tree.save(archive);
    }
    if (archive.learning_on) archive(absences_, round_.length, round_.changes, round_.first_fresh);
  }

  void load(ArchiveReader& archive, const FitShape& shape) override {
    classes_ = shape.classes;
    for (Member& member : members_) {
      for (Tree& tree : member) tree.load(archive, shape);
    }
    if (!archive.learning_on) return;
    archive(absences_, round_.length, round_.changes, round_.first_fresh);
    require_sound(absences_.size() == shape.examples, "the forest has other examples");
  }

  [[nodiscard]] Beliefs believe(Rows rows) const override {
    Beliefs beliefs(kMembers, classes_, rows.count);
    for (std::size_t member = 0; member < kMembers; ++member) vote(rows, member, beliefs.of(member, 0));
    return beliefs;
  }

  HeldOut take_held_out() override { return std::exchange(held_out_, {}); }

 private:
  static constexpr std::size_t kTrees = 6;
  using Member = std::array<Tree, kTrees>;

  /// A bit for each member whose bag lacks an example. Every example has the same number, so all weigh the same.
  using Absences = std::uint32_t;
  static constexpr int kAbsences = 4;
  static constexpr Absences kAbsentFromAll = ~Absences{0};

  struct Round {
    std::uint64_t length = 1;
    std::uint64_t changes = 0;
    std::uint64_t first_fresh = 0;  ///< The first example that came in this round.
  };

  static Absences draw_absences(Random& random) {
    Absences absent = 0;
    while (std::popcount(absent) < kAbsences) absent |= Absences{1} << random.below(kMembers);
    return absent;
  }

  [[nodiscard]] bool lacks(std::size_t member, std::size_t example) const { return absences_[example] >> member & 1; }

  void for_trees_with(std::size_t example, const auto& change) {
    for (std::size_t member = 0; member < kMembers; ++member) {
      if (!lacks(member, example)) std::ranges::for_each(members_[member], change);
    }
  }

  /// The member's examples, from number `first` on.
  [[nodiscard]] std::vector<std::uint32_t> bag_of(std::size_t member, std::size_t first) const {
    std::vector<std::uint32_t> bag(absences_.size());
    std::size_t size = 0;
    for (std::size_t example = first; example < absences_.size(); ++example) {
      bag[size] = static_cast<std::uint32_t>(example);
      size += !lacks(member, example);
    }
    bag.resize(size);
    return bag;
  }

  void count_change(const Examples& examples, Random random) {
    if (++round_.changes < round_.length) return;
    std::array<std::vector<std::uint32_t>, kMembers> fresh;
    std::array<std::array<std::uint64_t, kTrees>, kMembers> seeds{};
    for (std::size_t member = 0; member < kMembers; ++member) {
      fresh[member] = bag_of(member, round_.first_fresh);
      if (!fresh[member].empty()) std::ranges::generate(seeds[member], [&] { return random.bits(); });
    }
    parallel_for(kMembers, [&](std::size_t member) {
      if (fresh[member].empty()) return;
      const std::vector<std::uint32_t> bag = bag_of(member, 0);
      for (std::size_t tree = 0; tree < kTrees; ++tree) {
        members_[member][tree].grow_leaves(examples, bag, fresh[member], Random(seeds[member][tree]));
      }
    });
    round_ = {.length = round_.length, .first_fresh = absences_.size()};
  }

  void vote(Rows rows, std::size_t member, float* votes) const {
    for (const Tree& tree : members_[member]) tree.vote(rows, 1.0F / kTrees, votes);
  }

  std::size_t classes_ = 0;
  std::array<Member, kMembers> members_;
  std::vector<Absences> absences_;  ///< Of each example.
  Round round_;
  HeldOut held_out_;
};

}  // namespace

std::unique_ptr<BlendPart> make_forest() { return std::make_unique<Forest>(); }

}  // namespace leadline::planner

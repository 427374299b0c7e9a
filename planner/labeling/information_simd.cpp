#include <algorithm>
#include <vector>

#include "planner/labeling/information.hpp"
#include "planner/numeric/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planner/labeling/information_simd.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leadline::planner::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());
// Four independent sums hide the latency of the multiply-add.
constexpr std::size_t kVectors = 4;
constexpr std::size_t kTile = kVectors * kLanes;

/// p ln p, which is 0 at 0.
HWY_INLINE Vector p_log_p(Vector p) { return hn::Mul(p, hn::Log(Floats(), hn::Max(p, hn::Set(Floats(), 1e-30F)))); }

/// `kTile` adjacent rows of some beliefs.
struct Tile {
  const float* values;
  std::size_t step;  ///< From one class of a member to the next.
  std::size_t members;
  std::size_t classes;

  [[nodiscard]] HWY_INLINE Vector load(std::size_t member, std::size_t label, std::size_t vector) const {
    return hn::LoadU(Floats(), values + (member * classes + label) * step + vector * kLanes);
  }
};

HWY_INLINE void member_entropy_of(const Tile& tile, float* entropy) {
  const Floats d;
  for (std::size_t vector = 0; vector < kVectors; ++vector) {
    Vector sum = hn::Zero(d);
    for (std::size_t line = 0; line < tile.members * tile.classes; ++line) {
      sum = hn::Sub(sum, p_log_p(tile.load(0, line, vector)));
    }
    hn::StoreU(hn::Div(sum, hn::Set(d, static_cast<float>(tile.members))), d, entropy + vector * kLanes);
  }
}

HWY_INLINE void expected_entropy_of(const Tile& tile, const Outcomes& outcomes, float* entropy) {
  const Floats d;
  std::fill_n(entropy, kTile, 0.0F);
  for (std::size_t outcome = 0; outcome < outcomes.chances.size(); ++outcome) {
    const float* trust = &outcomes.trust[outcome * tile.members];
    const Vector chance = hn::Set(d, outcomes.chances[outcome]);
    Vector last_class[kVectors];  // What the other classes leave of 1.
    Vector sums[kVectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) last_class[v] = hn::Set(d, 1.0F), sums[v] = hn::Zero(d);
    for (std::size_t label = 0; label + 1 < tile.classes; ++label) {
      Vector p[kVectors] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (std::size_t member = 0; member < tile.members; ++member) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) {
          p[v] = hn::MulAdd(hn::Set(d, trust[member]), tile.load(member, label, v), p[v]);
        }
      }
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        last_class[v] = hn::Sub(last_class[v], p[v]);
        sums[v] = hn::Add(sums[v], p_log_p(p[v]));
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector sum = hn::Add(sums[v], p_log_p(hn::ZeroIfNegative(last_class[v])));
      hn::StoreU(hn::NegMulAdd(chance, sum, hn::LoadU(d, entropy + v * kLanes)), d, entropy + v * kLanes);
    }
  }
}

/// Fills `entropy` from row `first` up to `end`: given each of the outcomes or, without them, given each member.
void entropy_of_rows(const Beliefs& beliefs, const Outcomes* outcomes, std::size_t first, std::size_t end,
                     float* entropy) {
  std::vector<float> padded;
  for (std::size_t row = first; row < end; row += kTile) {
    const std::size_t used = std::min(kTile, end - row);
    Tile tile{&beliefs.values[row], beliefs.rows, beliefs.members, beliefs.classes};
    // A tile that is read many times is copied too: rows a power of two apart would evict each other from the cache.
    if (used < kTile || (outcomes && outcomes->chances.size() > 4)) {
      padded.resize(tile.members * tile.classes * kTile);
      for (std::size_t line = 0; line < tile.members * tile.classes; ++line) {
        std::copy_n(tile.values + line * tile.step, used, &padded[line * kTile]);
      }
      tile.values = padded.data();
      tile.step = kTile;
    }
    float result[kTile];
    outcomes ? expected_entropy_of(tile, *outcomes, result) : member_entropy_of(tile, result);
    std::copy_n(result, used, entropy + row);
  }
}

}  // namespace leadline::planner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leadline::planner {
namespace {

HWY_EXPORT(entropy_of_rows);

std::vector<float> entropy_given(const Beliefs& beliefs, const Outcomes* outcomes) {
  // A task takes about a million logarithms, which repays starting a thread.
  const std::size_t logarithms = beliefs.classes * (outcomes ? outcomes->chances.size() : beliefs.members);
  const std::size_t block = 64 * (1 + 8192 / std::max<std::size_t>(logarithms, 1));
  std::vector<float> entropy(beliefs.rows);
  parallel_for((beliefs.rows + block - 1) / block, [&](std::size_t task) {
    const std::size_t end = std::min(beliefs.rows, (task + 1) * block);
    HWY_DYNAMIC_DISPATCH(entropy_of_rows)(beliefs, outcomes, task * block, end, entropy.data());
  });
  return entropy;
}

}  // namespace

std::vector<float> expected_entropy(const Beliefs& beliefs, const Outcomes& outcomes) {
  return entropy_given(beliefs, &outcomes);
}

std::vector<float> mean_member_entropy(const Beliefs& beliefs) { return entropy_given(beliefs, nullptr); }

}  // namespace leadline::planner
#endif

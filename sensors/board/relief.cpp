#include "sensors/board/relief.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

namespace leadline::sensors {
namespace {

/// In standard errors. It is this high because thousands of rectangles are tried.
constexpr double kMinSignificance = 5;
/// Of a step's height, this share must lie at its edge. A smooth bulge has about a third there.
constexpr double kMinEdgeShare = 0.55;
constexpr int kMinCells = 12;

struct Sample {
  int x = 0;
  int y = 0;
  double value = 0;
};

using Samples = std::vector<Sample>;

Samples samples_at(const Relief& relief, const std::vector<int>& cells) {
  Samples samples;
  samples.reserve(cells.size());
  for (const int cell : cells) {
    const float misfit = relief.misfits[cell];
    if (!std::isnan(misfit)) samples.push_back({cell % relief.columns, cell / relief.columns, misfit});
  }
  return samples;
}

struct Sums {
  double count = 0, x = 0, y = 0, value = 0;

  Sums operator+(const Sums& other) const {
    return {count + other.count, x + other.x, y + other.y, value + other.value};
  }
  Sums operator-(const Sums& other) const {
    return {count - other.count, x - other.x, y - other.y, value - other.value};
  }
};

/// Least squares for a plane over the samples' positions.
class Trend {
 public:
  explicit Trend(const Samples& samples) : count_(static_cast<double>(samples.size())) {
    for (const Sample& sample : samples) x_ += sample.x / count_, y_ += sample.y / count_;
    double xx = 1.0 / 12, xy = 0, yy = 1.0 / 12;  // A cell's own extent, so that a row of cells is no special case.
    for (const Sample& sample : samples) {
      const double x = sample.x - x_, y = sample.y - y_;
      xx += x * x, xy += x * y, yy += y * y;
    }
    const double determinant = xx * yy - xy * xy;
    inverse_xx_ = yy / determinant, inverse_xy_ = -xy / determinant, inverse_yy_ = xx / determinant;
  }

  void remove_from(Samples& samples) const {
    double mean = 0, x = 0, y = 0;
    for (const Sample& sample : samples) {
      mean += sample.value / count_, x += (sample.x - x_) * sample.value, y += (sample.y - y_) * sample.value;
    }
    const double per_x = inverse_xx_ * x + inverse_xy_ * y, per_y = inverse_xy_ * x + inverse_yy_ * y;
    for (Sample& sample : samples) sample.value -= mean + per_x * (sample.x - x_) + per_y * (sample.y - y_);
  }

  /// The variance of the plane's sum over some positions, where each sample has variance 1.
  double leverage(const Sums& part) const {
    const double x = part.x - part.count * x_, y = part.y - part.count * y_;
    return part.count * part.count / count_ + inverse_xx_ * x * x + 2 * inverse_xy_ * x * y + inverse_yy_ * y * y;
  }

 private:
  double count_, x_ = 0, y_ = 0;
  double inverse_xx_, inverse_xy_, inverse_yy_;
};

/// Sums over any rectangle of cells, in constant time.
class SummedArea {
 public:
  SummedArea(const Relief& grid, const Samples& samples) : stride_(grid.columns + 1), sums_(stride_ * (grid.rows + 1)) {
    for (const auto& [x, y, value] : samples) sums_[(y + 1) * stride_ + x + 1] = {1, 1.0 * x, 1.0 * y, value};
    for (int y = 1; y <= grid.rows; ++y) {
      Sums row;
      for (int x = 1; x <= grid.columns; ++x) {
        row = row + at(x, y);
        sums_[y * stride_ + x] = at(x, y - 1) + row;
      }
    }
  }

  Sums over(int left, int top, int right, int bottom) const {
    return at(right, bottom) - at(left, bottom) - at(right, top) + at(left, top);
  }

 private:
  const Sums& at(int x, int y) const { return sums_[y * stride_ + x]; }

  int stride_;
  std::vector<Sums> sums_;
};

/// The side, in cells, of the smallest blocks in which noise is judged.
int block_side(const Relief& grid) { return std::max(2, std::max(grid.columns, grid.rows) / 8); }

double block_variance(const Relief& grid, const SummedArea& table, int side) {
  double squares = 0, count = 0;
  for (int y = 1 - side; y < grid.rows; ++y) {
    for (int x = 1 - side; x < grid.columns; ++x) {
      const Sums block =
          table.over(std::max(x, 0), std::max(y, 0), std::min(x + side, grid.columns), std::min(y + side, grid.rows));
      squares += block.value * block.value, count += block.count;
    }
  }
  const double taken_by_trend = std::min(0.5, 3.0 * side * side / table.over(0, 0, grid.columns, grid.rows).count);
  return squares / count / (1 - taken_by_trend);
}

/// What one cell adds to the variance of a sum over many, from overlapping blocks of detrended samples. Blocks of two
/// sizes are tried, since small ones miss wide blotches and large ones are few.
double long_run_variance(const Relief& grid, const Samples& samples) {
  const SummedArea table(grid, samples);
  return std::max(block_variance(grid, table, block_side(grid)), block_variance(grid, table, 2 * block_side(grid)));
}

double dot(const Samples& a, const Samples& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](const Sample& one, const Sample& other) { return one.value * other.value; });
}

/// How much of the squares a quadratic surface explains, such as a lens makes of a flat wall.
double squares_explained_by_bend(const Samples& detrended, const Trend& trend) {
  std::vector<Samples> terms(3, detrended);
  double explained = 0;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    Samples& term = terms[index];
    for (Sample& at : term) at.value = std::array{at.x * at.x, at.x * at.y, at.y * at.y}[index];
    trend.remove_from(term);
    for (const Samples& earlier : std::span(terms).first(index)) {
      const double shared = dot(term, earlier) / (dot(earlier, earlier) + 1);
      for (std::size_t cell = 0; cell < term.size(); ++cell) term[cell].value -= shared * earlier[cell].value;
    }
    explained += std::pow(dot(term, detrended), 2) / (dot(term, term) + 1);
  }
  return explained;
}

/// A rectangle of cells, fitted as a step on top of a plane.
struct Step {
  int left = 0, top = 0, right = 0, bottom = 0;
  double height = 0;
  double squares_explained = 0;

  bool holds(const Sample& at) const { return at.x >= left && at.x < right && at.y >= top && at.y < bottom; }
};

/// Where a rectangle's edge may lie, from `first` to `last`.
std::vector<int> edges_between(int first, int last, int stride) {
  std::vector<int> edges;
  for (int edge = first; (last - edge) * stride > 0; edge += stride) edges.push_back(edge);
  edges.push_back(last);
  return edges;
}

Step best_step(const Relief& grid, const Samples& detrended, const Trend& trend, const Sample& aim) {
  const int stride = (std::max(grid.columns, grid.rows) + 16) / 17;  // Some 6,000 rectangles at most.
  const SummedArea table(grid, detrended);
  const auto lefts = edges_between(aim.x, 0, -stride), rights = edges_between(aim.x + 1, grid.columns, stride);
  const auto tops = edges_between(aim.y, 0, -stride), bottoms = edges_between(aim.y + 1, grid.rows, stride);
  Step best;
  for (const int top : tops) {
    for (const int bottom : bottoms) {
      for (const int left : lefts) {
        for (const int right : rights) {
          const Sums inside = table.over(left, top, right, bottom);
          if (inside.value >= 0) continue;
          const double weight = inside.count - trend.leverage(inside), squared = inside.value * inside.value;
          if (weight > 1 && squared > best.squares_explained * weight) {
            best = {left, top, right, bottom, -inside.value / weight, squared / weight};
          }
        }
      }
    }
  }
  return best;
}

/// Cuts off, from sixteen directions, whatever lies behind `level` on average. A board may be turned, or round.
/// A slanting cut must gain `least_gain`, or it would only follow the noise and leave the board too near.
void trim(Samples& samples, double level, double least_gain) {
  for (const int sixteenths : {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15}) {
    const double x = std::cos(sixteenths * std::numbers::pi / 8), y = std::sin(sixteenths * std::numbers::pi / 8);
    const auto reach = [&](const Sample& sample) {
      return static_cast<float>(x * (sample.x + 1) + y * (sample.y + 1));
    };
    std::ranges::sort(samples, {}, reach);
    double behind = 0, most_behind = sixteenths % 4 == 0 ? 0 : least_gain;
    std::size_t kept = samples.size();
    for (std::size_t left = samples.size(); left-- > 1;) {
      behind += samples[left].value - level;
      if (behind > most_behind && reach(samples[left - 1]) < reach(samples[left])) most_behind = behind, kept = left;
    }
    samples.resize(kept);
  }
}

/// Which cells of a grid belong to an area.
class Mask {
 public:
  Mask(const Relief& grid, const Samples& samples) : grid_(grid), inside_(grid.misfits.size()) {
    for (const Sample& sample : samples) inside_[cell_of(sample)] = true;
  }

  int cell_of(const Sample& sample) const { return sample.y * grid_.columns + sample.x; }
  bool holds(const Sample& sample) const { return inside_[cell_of(sample)]; }

  /// Whether a cell with depth, at most `reach` cells away, lies on the other side of the edge.
  bool near_edge(const Sample& at, int reach) const {
    for (int y = std::max(at.y - reach, 0); y <= std::min(at.y + reach, grid_.rows - 1); ++y) {
      for (int x = std::max(at.x - reach, 0); x <= std::min(at.x + reach, grid_.columns - 1); ++x) {
        if (holds({x, y}) != holds(at) && !std::isnan(grid_.misfits[cell_of({x, y})])) return true;
      }
    }
    return false;
  }

 private:
  const Relief& grid_;
  std::vector<bool> inside_;
};

/// How much nearer the cells just inside the edge are than those just outside. NaN where holes lie all around it.
double edge_height(const Samples& samples, const Mask& mask) {
  Sums inside, outside;
  for (const Sample& sample : samples) {
    Sums& side = mask.holds(sample) ? inside : outside;
    if (mask.near_edge(sample, 2)) side.count += 1, side.value += sample.value;
  }
  return outside.value / outside.count - inside.value / inside.count;
}

}  // namespace

std::optional<RaisedArea> find_raised_area(const Relief& relief, const Pixel& aim) {
  std::vector<int> all(relief.misfits.size());
  std::iota(all.begin(), all.end(), 0);
  Samples samples = samples_at(relief, all);
  if (std::ssize(samples) < 2 * kMinCells) return std::nullopt;
  const Sample centre{std::clamp(static_cast<int>(std::lround(aim.x)), 0, relief.columns - 1),
                      std::clamp(static_cast<int>(std::lround(aim.y)), 0, relief.rows - 1)};
  const Trend trend(samples);
  trend.remove_from(samples);
  const Step step = best_step(relief, samples, trend, centre);
  if (step.height < kMinStepHeight || step.squares_explained < squares_explained_by_bend(samples, trend))
    return std::nullopt;

  for (Sample& sample : samples) sample.value += step.holds(sample) ? step.height : 0;
  trend.remove_from(samples);
  const double variance = long_run_variance(relief, samples);
  const double few_blocks = 1 + 8 * std::pow(block_side(relief), 2) / static_cast<double>(samples.size());
  if (step.squares_explained < kMinSignificance * kMinSignificance * variance * few_blocks) return std::nullopt;
  // The wall is now at 0, and the board at -height.
  for (Sample& sample : samples) sample.value -= step.holds(sample) ? step.height : 0;

  const Step wider{step.left - 1, step.top - 1, step.right + 1, step.bottom + 1};
  Samples raised;
  std::ranges::copy_if(samples, std::back_inserter(raised), [&](const Sample& sample) { return wider.holds(sample); });
  trim(raised, -step.height / 2, 2 * variance / step.height);
  const Mask mask(relief, raised);
  const bool misses_aim = !mask.holds(centre) && !std::isnan(relief.misfits[mask.cell_of(centre)]);
  if (misses_aim || edge_height(samples, mask) < kMinEdgeShare * step.height) return std::nullopt;

  RaisedArea area{.area = static_cast<int>(raised.size()), .height = step.height};
  for (const Sample& sample : samples) {
    if (mask.holds(sample) && !mask.near_edge(sample, 1)) area.cells.push_back(mask.cell_of(sample));
  }
  return area;
}

double standard_error(const Relief& relief, const std::vector<int>& cells, const Pixel& at) {
  Samples samples = samples_at(relief, cells);
  if (std::ssize(samples) < kMinCells) return 0;
  const Trend trend(samples);
  trend.remove_from(samples);
  return std::sqrt(long_run_variance(relief, samples) * trend.leverage({1, at.x, at.y}));
}

}  // namespace leadline::sensors

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace leadline::planner {

/// A Gaussian belief about where an input's identity lies, with independent dimensions.
struct Embedding {
  std::vector<float> mean;
  std::vector<float> variance;
};

/// The mutual likelihood score: the log density that both lie at one point.
double mutual_likelihood(const Embedding& a, const Embedding& b);

/// Adds a view of the same identity, weighting each dimension by its precision. `fused` may start empty.
void fuse_into(Embedding& fused, const Embedding& view);

/// One embedding for each identity, from all of its views.
std::vector<Embedding> fuse_identities(std::span<const Embedding> views, std::span<const int> identities);

/// The mutual likelihood score alone favours any sharp pair over any blurred one. This sets it against chance, given
/// that identities are spread about zero with variance `population`.
class LikelihoodRatio {
 public:
  /// An embedding, with the work that does not depend on its partner done.
  struct Prepared {
    std::vector<float> precision;
    std::vector<float> pull;  ///< Precision times mean.
    double evidence = 0;
  };

  explicit LikelihoodRatio(std::span<const float> population);

  [[nodiscard]] Prepared prepare(const Embedding& embedding) const;
  [[nodiscard]] std::vector<Prepared> prepare(std::span<const Embedding> embeddings) const;

  /// The log odds of "same identity" against "two identities", in nats. With P for the population, it equals
  /// MLS(a, b) + MLS(a fused with b, P) - MLS(a, P) - MLS(b, P).
  [[nodiscard]] double operator()(const Prepared& a, const Prepared& b) const;

  /// How much the embedding tells about its identity, in nats.
  [[nodiscard]] double information(const Embedding& embedding) const;

 private:
  std::vector<float> population_;
};

}  // namespace leadline::planner

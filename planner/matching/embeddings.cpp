#include "planner/matching/embeddings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "planner/network/arrays.hpp"

namespace leadline::planner {
namespace {

/// The log marginal likelihood of some views of one identity, less terms that cancel in the ratio.
template <class Precision, class Pull>
double identity_evidence(std::span<const float> population, const Precision& precision, const Pull& pull) {
  const auto narrowing = 1 + as_array(population) * precision;
  return (pull.square() * as_array(population) / narrowing - narrowing.log()).sum() / 2;
}

}  // namespace

double mutual_likelihood(const Embedding& a, const Embedding& b) {
  const auto variance = as_array(a.variance) + as_array(b.variance);
  const float misfit = ((as_array(a.mean) - as_array(b.mean)).square() / variance + variance.log()).sum();
  return -(misfit + static_cast<double>(a.mean.size()) * std::log(2 * std::numbers::pi)) / 2;
}

void fuse_into(Embedding& fused, const Embedding& view) {
  if (fused.mean.empty()) {
    fused = view;
    return;
  }
  const auto gain = as_array(fused.variance) / (as_array(fused.variance) + as_array(view.variance));
  as_array(fused.mean) += gain * (as_array(view.mean) - as_array(fused.mean));
  as_array(fused.variance) = gain * as_array(view.variance);
}

std::vector<Embedding> fuse_identities(std::span<const Embedding> views, std::span<const int> identities) {
  std::vector<Embedding> fused(std::ranges::max(identities) + 1);
  for (std::size_t row = 0; row < views.size(); ++row) fuse_into(fused[identities[row]], views[row]);
  return fused;
}

LikelihoodRatio::LikelihoodRatio(std::span<const float> population)
    : population_(population.begin(), population.end()) {}

LikelihoodRatio::Prepared LikelihoodRatio::prepare(const Embedding& embedding) const {
  Prepared prepared{embedding.variance, embedding.mean};
  as_array(prepared.precision) = 1 / as_array(embedding.variance);
  as_array(prepared.pull) *= as_array(prepared.precision);
  prepared.evidence = identity_evidence(population_, as_array(prepared.precision), as_array(prepared.pull));
  return prepared;
}

std::vector<LikelihoodRatio::Prepared> LikelihoodRatio::prepare(std::span<const Embedding> embeddings) const {
  std::vector<Prepared> all;
  all.reserve(embeddings.size());
  for (const Embedding& embedding : embeddings) all.push_back(prepare(embedding));
  return all;
}

double LikelihoodRatio::operator()(const Prepared& a, const Prepared& b) const {
  const double together = identity_evidence(population_, as_array(a.precision) + as_array(b.precision),
                                            as_array(a.pull) + as_array(b.pull));
  return together - a.evidence - b.evidence;
}

double LikelihoodRatio::information(const Embedding& embedding) const {
  return (as_array(population_) / as_array(embedding.variance)).log1p().sum() / 2;
}

}  // namespace leadline::planner
